#pragma once

#include <chrono>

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

}  // namespace cutwater
