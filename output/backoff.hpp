#pragma once

#include <algorithm>
#include <random>

#include "core/error.hpp"
#include "core/time.hpp"

namespace cutwater::output {

/// A failure that is retried slowly, because servers lock accounts.
class LoginRefused : public Error {
 public:
  using Error::Error;
};

/// Waits that double from a quarter of a second to two, jittered so that outputs which failed
/// together do not retry together. One thread at a time may call it.
class Backoff {
 public:
  /// The wait after a refused login.
  static constexpr Duration slow = std::chrono::seconds(30);

  Duration next() {
    const double seconds = seconds_ * std::uniform_real_distribution(0.75, 1.0)(random_);
    seconds_ = std::min(2 * seconds_, longest_seconds);
    return from_seconds(seconds);
  }

  void reset() { seconds_ = shortest_seconds; }

 private:
  static constexpr double shortest_seconds = 0.25;
  static constexpr double longest_seconds = 2;

  double seconds_ = shortest_seconds;
  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace cutwater::output
