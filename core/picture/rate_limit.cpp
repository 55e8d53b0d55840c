#include "core/picture/rate_limit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cutwater {

Ratio to_frame_rate(double frames_a_second) {
  const int hundredths = std::max(1, static_cast<int>(std::lround(frames_a_second * 100)));
  const int divisor = std::gcd(hundredths, 100);
  return {hundredths / divisor, 100 / divisor};
}

bool RateLimit::admit(Timing& timing) {
  if (!max_fps_) return true;
  const Duration interval = from_seconds(1 / *max_fps_);
  // The frame nearest to the due time is kept, even if it is a little early.
  const Duration early = std::min(interval, from_seconds(1 / timing.frame_rate.value())) * 2 / 5;
  if (timing.time + early < due_) return false;
  due_ = std::max(due_, timing.time - interval / 2) + interval;
  if (timing.frame_rate.value() > *max_fps_) timing.frame_rate = to_frame_rate(*max_fps_);
  return true;
}

}  // namespace cutwater
