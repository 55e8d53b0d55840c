#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>

#include <fmt/core.h>

#include "core/base/time.hpp"

/// Messages to standard error. Any thread may call these.
namespace cutwater::log {

enum class Level { debug, info, warning, error };

void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

/// While one exists, a thread of its own writes the messages, so that a standard error that nobody
/// reads blocks no other thread. What does not fit in its queue is dropped and counted.
class BackgroundWriter {
 public:
  BackgroundWriter();
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter();
};

/// Waits for the queued messages to be written, but for no more than half a second.
void flush();

/// The number of messages dropped since the program started.
std::size_t dropped_messages();

/// A rate limit of one message per interval. The next message says how many were suppressed.
class Throttle {
 public:
  explicit Throttle(Duration interval = std::chrono::seconds(30)) : interval_(interval) {}

  void write(Level level, std::string_view message);

 private:
  Duration interval_;
  std::mutex mutex_;
  std::optional<Clock::time_point> last_written_;
  long held_back_ = 0;
};

}  // namespace cutwater::log
