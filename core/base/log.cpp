#include "core/base/log.hpp"

#include <array>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <ctime>
#include <ranges>
#include <string>
#include <thread>
#include <utility>

#include <fmt/chrono.h>
#include <poll.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

namespace cutwater::log {
namespace {

constexpr std::size_t max_queued_bytes = 1 << 20;
constexpr std::chrono::milliseconds write_timeout{10};
constexpr std::chrono::milliseconds flush_timeout{500};

/// A terminal may inherit systemd's variable, so the stream that it names must be ours.
bool writes_to_journal() {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat ours{};
  return journal != nullptr && fstat(STDERR_FILENO, &ours) == 0 &&
         journal == fmt::format("{}:{}", ours.st_dev, ours.st_ino);
}

/// The journal adds the time itself, and takes each line's priority from its start.
std::string journal_lines(Level level, std::string_view message) {
  constexpr std::array priorities{LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
  std::string lines;
  for (const auto line : std::views::split(message, '\n')) {
    lines += fmt::format("<{}>{}\n", priorities.at(static_cast<std::size_t>(level)),
                         std::string_view(line.begin(), line.end()));
  }
  return lines;
}

std::string timed_line(Level level, std::string_view message) {
  constexpr std::array names{"debug", "info", "warning", "error"};
  const auto now = WallClock::now();
  const auto second = std::chrono::floor<std::chrono::seconds>(now);
  const std::time_t since_epoch = WallClock::to_time_t(second);
  std::tm local{};
  localtime_r(&since_epoch, &local);
  const long minutes = std::abs(local.tm_gmtoff) / 60;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}{}{:02}:{:02} {}: {}\n", local,
                     (now - second) / std::chrono::milliseconds(1), local.tm_gmtoff < 0 ? '-' : '+',
                     minutes / 60, minutes % 60, names.at(static_cast<std::size_t>(level)),
                     message);
}

std::string format(Level level, std::string_view message) {
  static const bool journal = writes_to_journal();
  return journal ? journal_lines(level, message) : timed_line(level, message);
}

/// Not through stdio, whose lock a blocked thread would hold when the program exits.
void write_all(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

/// The lines on their way to standard error.
class LineQueue {
 public:
  /// Never destroyed, since the writer may still be blocked when the program exits.
  static LineQueue& get() {
    static auto& instance = *new LineQueue;
    return instance;
  }

  void push(std::string_view line) {
    std::unique_lock lock(mutex_);
    if (!has_writer_) return write_all(line);
    const bool keeps_up = is_idle();
    if (queued_.size() + line.size() > max_queued_bytes || unreported_drops_ > 0) {
      ++unreported_drops_;
      ++dropped_;
    } else {
      queued_ += line;
    }
    changed_.notify_all();
    // Normally the line is out before its caller goes on, so that a crash cannot lose it.
    if (keeps_up) changed_.wait_for(lock, write_timeout, [&] { return is_idle(); });
  }

  void start_writer() {
    const std::lock_guard lock(mutex_);
    stopping_ = false;
    if (has_writer_) return;
    std::thread([this] { run_writer(); }).detach();
    has_writer_ = true;
  }

  /// A writer that is blocked stays, so that later messages do not block either.
  void stop_writer() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, flush_timeout, [&] { return !has_writer_; });
  }

  void flush() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, flush_timeout, [&] { return is_idle(); });
  }

  std::size_t dropped() {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  bool has_work() const { return !queued_.empty() || unreported_drops_ > 0; }

  bool is_idle() const { return !writing_ && !has_work(); }

  void run_writer() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return has_work() || stopping_; });
      if (!has_work()) break;
      const std::string lines = std::exchange(queued_, {});
      const std::size_t drops = std::exchange(unreported_drops_, 0);
      writing_ = true;
      lock.unlock();
      write_all(lines);
      if (drops > 0) {
        write_all(
            format(Level::warning,
                   fmt::format("{} log messages were dropped, since nothing read them", drops)));
      }
      lock.lock();
      writing_ = false;
      changed_.notify_all();
    }
    has_writer_ = false;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string queued_;
  std::size_t unreported_drops_ = 0;
  std::size_t dropped_ = 0;
  bool has_writer_ = false;
  bool writing_ = false;
  bool stopping_ = false;
};

}  // namespace

void write(Level level, std::string_view message) {
  if (level != Level::debug) LineQueue::get().push(format(level, message));
}

BackgroundWriter::BackgroundWriter() { LineQueue::get().start_writer(); }

BackgroundWriter::~BackgroundWriter() { LineQueue::get().stop_writer(); }

void flush() { LineQueue::get().flush(); }

std::size_t dropped_messages() { return LineQueue::get().dropped(); }

void Throttle::write(Level level, std::string_view message) {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  if (last_written_ && now - *last_written_ < interval_) {
    ++held_back_;
    return;
  }
  if (held_back_ == 0) {
    log::write(level, message);
  } else {
    log::write(level, fmt::format("{} ({} more since the last report)", message, held_back_));
  }
  last_written_ = now;
  held_back_ = 0;
}

}  // namespace cutwater::log
