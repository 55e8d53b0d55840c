#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "core/base/time.hpp"

namespace cutwater {

using Clock = std::chrono::steady_clock;
using WallClock = std::chrono::system_clock;
using Duration = std::chrono::nanoseconds;

constexpr double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// Sleeps until that time; false if asked to stop first.
bool sleep_until(Clock::time_point time, const std::stop_token& stop);

/// `pattern` as strftime fills it in UTC, then the milliseconds and `Z`.
std::string format_utc(WallClock::time_point time, const char* pattern);

}  // namespace cutwater
