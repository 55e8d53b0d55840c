#pragma once

#include <optional>

#include "core/picture/frame.hpp"

namespace cutwater {

/// A frame rate as a ratio, to a hundredth.
Ratio to_frame_rate(double frames_a_second);

/// Thins frames out to a rate, as evenly as they allow.
class RateLimit {
 public:
  explicit RateLimit(std::optional<double> max_fps) : max_fps_(max_fps) {}

  /// Whether to keep the frame. It lowers the nominal rate of those that it keeps.
  bool admit(Timing& timing);

 private:
  std::optional<double> max_fps_;
  Duration due_{};
};

}  // namespace cutwater
