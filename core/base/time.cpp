#include "core/base/time.hpp"

#include <array>
#include <condition_variable>
#include <ctime>
#include <mutex>

#include <fmt/core.h>

namespace cutwater {

bool sleep_until(Clock::time_point time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

std::string format_utc(WallClock::time_point time, const char* pattern) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t since_epoch = WallClock::to_time_t(second);
  std::tm fields{};
  gmtime_r(&since_epoch, &fields);
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), pattern, &fields);
  return fmt::format("{}.{:03}Z", text.data(), (time - second) / std::chrono::milliseconds(1));
}

}  // namespace cutwater
