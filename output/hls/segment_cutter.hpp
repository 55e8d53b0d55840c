#pragma once

#include <optional>

#include "core/base/time.hpp"

namespace cutwater::output {

/// Decides where HLS segments end. Players stay three segments behind the newest, so segments last
/// about a second. They end at keyframes, and a longer interval between those is split evenly.
class SegmentCutter {
 public:
  /// The first segment starts with a keyframe at this time.
  explicit SegmentCutter(Duration start)
      : start_(start), last_frame_(start), last_keyframe_(start) {}

  /// Whether the frames before one at this time have paused, and are not merely few.
  bool follows_gap(Duration time) const;
  /// Takes each later frame. If it starts a new segment, returns the length of the one before.
  std::optional<Duration> cut_before(Duration time, bool is_keyframe);
  /// How long the open segment would be if it ended at `end`.
  Duration length_at(Duration end) const { return end - start_; }
  /// Whether a keyframe at that time would give the open segment its usual length.
  bool is_keyframe_due(Duration time) const;

 private:
  Duration start_;
  Duration last_frame_;
  Duration last_keyframe_;
  // The last that were seen.
  std::optional<Duration> frame_interval_;
  Duration keyframe_interval_{};
};

}  // namespace cutwater::output
