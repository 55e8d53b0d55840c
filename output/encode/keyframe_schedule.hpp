#pragma once

#include <atomic>
#include <cmath>
#include <numbers>

#include "core/base/time.hpp"

namespace cutwater::output {

/// Says when a stream's regular keyframes are due, in stream time.
class KeyframeSchedule {
 public:
  /// After an irregular keyframe, such as the first, the next comes early by `stagger`, a share of
  /// the interval. That spreads the keyframes of cameras that start together.
  explicit KeyframeSchedule(Duration interval, double stagger = 0)
      : interval_(interval), stagger_(stagger) {}

  /// A new value from 0 to 1 on each call. Multiples of the golden ratio spread evenly.
  static double next_stagger() {
    static std::atomic<unsigned> count = 0;
    return std::fmod(count++ * std::numbers::phi, 1);
  }

  bool is_due(Duration time) const { return time + rounding >= next_; }
  Duration last() const { return last_; }

  void on_keyframe(Duration time) {
    const bool regular = next_ != Duration::min() && is_due(time);
    next_ = time + (regular ? interval_ : from_seconds(to_seconds(interval_) * (1 - stagger_)));
    last_ = time;
  }

 private:
  /// Timestamps are rounded, and 60 frames at 30 a second must still count as 2 s.
  static constexpr std::chrono::milliseconds rounding{1};

  Duration interval_;
  double stagger_;
  Duration last_{};
  Duration next_ = Duration::min();
};

}  // namespace cutwater::output
