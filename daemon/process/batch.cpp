#include "daemon/process/batch.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <exception>
#include <filesystem>
#include <mutex>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/commands/command_line.hpp"

namespace cutwater::daemon {
namespace {

/// Whether the input failed for lack of GPU memory or NVENC streams, which other inputs may hold.
/// A stage's failure arrives as text, so there is no type to go by.
bool is_shortage(const Error& error) {
  const std::string_view message = error.what();
  return std::ranges::any_of(
      std::array{"GPU's free memory", "GPU memory", "NVENC stream"},
      [&](const char* words) { return message.find(words) != std::string_view::npos; });
}

/// Hands out the inputs in order, and keeps the outcome. Each of `workers` threads calls `work`.
class JobRunner {
 public:
  JobRunner(const std::vector<FileJob>& jobs, int workers, const ProcessSettings& processing,
            Processor& processor)
      : jobs_(jobs),
        processing_(processing),
        processor_(processor),
        waiting_(jobs.begin(), jobs.end()),
        workers_(workers) {}

  void work() {
    FileChannels channels(processor_, processing_.stages, processing_.services,
                          processing_.continuous);
    Analysis analysis(processing_.analysis);
    while (const auto turn = take()) {
      try {
        process_file(turn->job, processing_, processor_, channels, analysis, stop_.get_token());
      } catch (const Error& error) {
        const bool lost = dynamic_cast<const DeviceLost*>(&error) || processor_.fatal_error();
        if (jobs_.size() == 1 || lost || stop_.stop_requested()) return abort_batch();
        if (!turn->can_repeat || !is_shortage(error)) {
          note_failure(error);
        } else if (put_back_and_leave(turn->job)) {
          return;
        }
      } catch (const std::exception&) {
        return abort_batch();
      }
    }
    try {
      analysis.finish();
    } catch (const std::exception&) {
      abort_batch();
    }
  }

  void request_stop() { stop_.request_stop(); }

  /// Once all threads have returned.
  int exit_status() const {
    if (fatal_) std::rethrow_exception(fatal_);
    if (failed_ > 0) log::error("{} of {} inputs failed", failed_, jobs_.size());
    return status_;
  }

 private:
  struct Turn {
    FileJob job;
    bool can_repeat;  ///< It starts beside other inputs, and can be read again.
  };

  /// The next input. None ends the calling worker.
  std::optional<Turn> take() {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) {
      --workers_;
      return std::nullopt;
    }
    std::error_code unknown;
    Turn turn{waiting_.front(),
              workers_ > 1 && std::filesystem::is_regular_file(waiting_.front().input, unknown)};
    waiting_.pop_front();
    return turn;
  }

  /// Has the input tried again with one worker fewer. Returns false for the last worker.
  bool put_back_and_leave(const FileJob& job) {
    const std::lock_guard lock(mutex_);
    waiting_.push_front(job);
    if (workers_ == 1) return false;
    --workers_;
    return true;
  }

  void note_failure(const Error& error) {
    log::error("{}", error.what());
    const std::lock_guard lock(mutex_);
    status_ = std::max(status_, dynamic_cast<const UsageError*>(&error) ? exit_usage : exit_failed);
    ++failed_;
  }

  /// Ends the batch with the exception that is being handled, unless an earlier one has.
  void abort_batch() {
    {
      const std::lock_guard lock(mutex_);
      if (!fatal_) fatal_ = std::current_exception();
    }
    request_stop();
  }

  const std::vector<FileJob>& jobs_;
  const ProcessSettings& processing_;
  Processor& processor_;
  std::stop_source stop_;

  std::mutex mutex_;
  std::deque<FileJob> waiting_;
  int workers_;
  int status_ = exit_done;
  std::size_t failed_ = 0;
  std::exception_ptr fatal_;
};

}  // namespace

int default_jobs() {
  return static_cast<int>(std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U));
}

int process_batch(const std::vector<FileJob>& jobs, int at_once, const ProcessSettings& processing,
                  Processor& processor, const std::stop_token& stop) {
  if (processing.continuous || processing.analysis.is_shared) at_once = 1;
  const int workers = static_cast<int>(std::min<std::size_t>(at_once, jobs.size()));
  JobRunner batch(jobs, workers, processing, processor);
  const std::stop_callback on_stop(stop, [&] { batch.request_stop(); });
  {
    std::vector<std::jthread> helpers(workers - 1);
    for (std::jthread& helper : helpers) helper = std::jthread([&] { batch.work(); });
    batch.work();
  }
  return batch.exit_status();
}

}  // namespace cutwater::daemon
