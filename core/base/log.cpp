#include "core/base/log.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ranges>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

namespace cutwater::log {
namespace {

spdlog::logger& logger() {
  static const auto instance = [] {
    auto made = spdlog::stderr_logger_mt("cutwater");
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
    return made;
  }();
  return *instance;
}

/// A terminal may inherit systemd's variable, so the stream that it names must be ours.
bool writes_to_journal() {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat ours{};
  return journal != nullptr && fstat(STDERR_FILENO, &ours) == 0 &&
         journal == fmt::format("{}:{}", ours.st_dev, ours.st_ino);
}

/// The journal adds the time itself, and takes each line's priority from its start.
void write_to_journal(Level level, std::string_view message) {
  constexpr std::array priorities{LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
  for (const auto line : std::views::split(message, '\n')) {
    const std::string text = fmt::format("<{}>{}\n", priorities.at(static_cast<std::size_t>(level)),
                                         std::string_view(line.begin(), line.end()));
    std::fputs(text.c_str(), stderr);
  }
}

}  // namespace

void write(Level level, std::string_view message) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  static const bool journal = writes_to_journal();
  const auto spdlog_level = levels.at(static_cast<std::size_t>(level));
  if (!journal) {
    logger().log(spdlog_level, message);
  } else if (logger().should_log(spdlog_level)) {
    write_to_journal(level, message);
  }
}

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
