#include "daemon/process/batch.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/commands/command_line.hpp"

namespace cutwater::daemon {
namespace {

/// Hands out the inputs in order, and keeps the outcome. Several threads call `work`.
class Batch {
 public:
  Batch(const std::vector<FileJob>& jobs, const Recipe& recipe, Processor& processor)
      : jobs_(jobs), recipe_(recipe), processor_(processor) {}

  void work() {
    FileChannels channels(processor_, recipe_.stages, recipe_.services, recipe_.continuous);
    Analysis analysis(recipe_.analysis);
    for (std::size_t index = next_++; index < jobs_.size(); index = next_++) {
      try {
        process_file(jobs_[index], recipe_, processor_, channels, analysis, stop_.get_token());
      } catch (const Error& error) {
        const bool lost = dynamic_cast<const DeviceLost*>(&error) || processor_.fatal_error();
        if (jobs_.size() == 1 || lost || stop_.stop_requested()) return abort_batch();
        note_failure(error);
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
  const Recipe& recipe_;
  Processor& processor_;
  std::atomic<std::size_t> next_ = 0;
  std::stop_source stop_;

  std::mutex mutex_;
  int status_ = exit_done;
  std::size_t failed_ = 0;
  std::exception_ptr fatal_;
};

}  // namespace

int default_jobs() {
  return static_cast<int>(std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U));
}

int process_batch(const std::vector<FileJob>& jobs, int at_once, const Recipe& recipe,
                  Processor& processor, const std::stop_token& stop) {
  Batch batch(jobs, recipe, processor);
  const std::stop_callback on_stop(stop, [&] { batch.request_stop(); });
  {
    std::vector<std::jthread> helpers(
        std::min<std::size_t>(recipe.continuous || recipe.analysis.is_shared ? 1 : at_once,
                              jobs.size()) -
        1);
    for (std::jthread& helper : helpers) helper = std::jthread([&] { batch.work(); });
    batch.work();
  }
  return batch.exit_status();
}

}  // namespace cutwater::daemon
