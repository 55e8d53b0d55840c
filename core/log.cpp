#include "core/log.hpp"

#include <array>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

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

}  // namespace

void write(Level level, std::string_view message) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  logger().log(levels.at(static_cast<std::size_t>(level)), message);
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
