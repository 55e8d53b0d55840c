#pragma once

#include <algorithm>
#include <random>

#include "core/base/time.hpp"

namespace cutwater {

/// Says how long to wait before the next attempt. The wait grows with the outage, so a
/// short one ends promptly, and is jittered, so those that fail together do not retry together.
class Backoff {
 public:
  Duration after_failure(Duration outage) {
    return jittered(std::clamp<Duration>(outage / 20, std::chrono::milliseconds(200),
                                         std::chrono::seconds(10)));
  }

  /// Cameras and servers lock an account after a few wrong passwords in a row.
  Duration after_denial(Duration outage) {
    return jittered(
        std::clamp<Duration>(outage, std::chrono::minutes(1), std::chrono::minutes(15)));
  }

 private:
  Duration jittered(Duration longest) {
    return Duration(std::uniform_int_distribution(longest.count() / 2, longest.count())(random_));
  }

  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace cutwater
