#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/time.hpp"

namespace cutwater::ingest {

/// Sleeps until that time, or until a stop is requested.
inline void sleep_until(Clock::time_point time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
}

}  // namespace cutwater::ingest
