#include "output/events/event_file.hpp"

#include <cstdio>
#include <fstream>
#include <mutex>
#include <utility>

#include "core/base/bounded_queue.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {

using namespace std::chrono_literals;

class EventFile::Worker {
 public:
  explicit Worker(EventFileSettings settings) : settings_(std::move(settings)) {}

  BoundedQueue<std::string>& lines() { return lines_; }
  std::string error() const { return log_.error(); }

  void run() {
    // This also reports a path that cannot be written at once.
    store(ends_within_a_line() ? "\n" : "");
    while (!lines_.finished()) {
      const auto line = lines_.take(1h);
      if (line && !store(*line)) return;
    }
  }

  /// Removes and returns the events that a failure holds up.
  std::deque<std::string> take_held_up() {
    const std::lock_guard lock(mutex_);
    if (!failed_line_) return {};
    std::deque<std::string> held_up = lines_.take_all();
    if (failed_line_->starts_with('{')) held_up.push_front(std::exchange(*failed_line_, ""));
    return held_up;
  }

 private:
  /// As after a power cut. The next event would be joined to that fragment, and lost with it.
  bool ends_within_a_line() const {
    std::error_code missing;
    if (!is_regular_file(settings_.path, missing)) return false;
    char last = '\n';
    std::ifstream(settings_.path).seekg(-1, std::ios::end).get(last);
    return last != '\n';
  }

  /// Keeps trying, unless it is time to stop.
  bool store(const std::string& line) {
    while (true) {
      try {
        append(line);
        set_failed_line(std::nullopt);
        log_.recovered();
        return true;
      } catch (const Error& error) {
        set_failed_line(line);
        if (lines_.closed(log_.failed(error))) break;
      }
    }
    const std::size_t lost = take_held_up().size();
    if (lost > 0)
      log::warning("{} events could not be written to {}", lost, settings_.path.string());
    return false;
  }

  void set_failed_line(std::optional<std::string> line) {
    const std::lock_guard lock(mutex_);
    failed_line_ = std::move(line);
  }

  /// Opens the file each time, so that it may be moved or deleted at any moment.
  void append(const std::string& line) const {
    make_folder(settings_.path.parent_path());
    File file = File::open_or_create(settings_.path);
    if (file.size() > 0 && file.size() + std::ssize(line) > settings_.max_size) {
      const std::string older = settings_.rotated_path();
      if (std::rename(settings_.path.c_str(), older.c_str()) != 0) throw_errno("write " + older);
      file = File::open_or_create(settings_.path);
    }
    file.append(line);
  }

  const EventFileSettings settings_;
  BoundedQueue<std::string> lines_{queued_lines};
  FailureLog log_{"events file"};
  std::mutex mutex_;
  std::optional<std::string> failed_line_;  ///< Set while it is being retried.
};

EventFile::EventFile(const EventFileSettings& settings)
    : worker_(std::make_shared<Worker>(settings)), thread_([worker = worker_] { worker->run(); }) {}

EventFile::~EventFile() {
  worker_->lines().close();
  thread_.wait_until(Clock::now() + 500ms);
}

bool EventFile::write(const std::string& line) { return worker_->lines().put(line + '\n'); }

void EventFile::take_over_from(EventFile& other) {
  for (std::string& line : other.worker_->take_held_up()) worker_->lines().put(std::move(line));
}

std::string EventFile::error() const { return worker_->error(); }

}  // namespace cutwater::output
