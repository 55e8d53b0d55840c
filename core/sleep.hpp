#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/time.hpp"

namespace cutwater {

/// Sleeps until that time; false if asked to stop first.
inline bool sleep_until(Clock::time_point time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace cutwater
