#pragma once

#include <thread>

#include "core/base/time.hpp"

namespace cutwater::test {

/// Long enough for an overloaded machine. Only a failing test waits this long.
inline constexpr std::chrono::seconds patience{60};

/// Polls until `condition` holds, and returns whether it did in time.
template <class Condition>
[[nodiscard]] bool wait_until(Condition condition, Duration timeout = patience) {
  const auto deadline = Clock::now() + timeout;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace cutwater::test
