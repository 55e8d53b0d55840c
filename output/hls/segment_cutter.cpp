#include "output/hls/segment_cutter.hpp"

#include <utility>

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_length = 1s;
/// Three segments and the open one then take less than 5 s.
constexpr Duration longest = 1200ms;
constexpr Duration rounding = 1ms;

}  // namespace

bool SegmentCutter::follows_gap(Duration time) const {
  return frame_interval_ && time - last_frame_ > 2 * *frame_interval_ + usual_length / 2;
}

std::optional<Duration> SegmentCutter::cut_before(Duration time, bool is_keyframe) {
  frame_interval_ = time - std::exchange(last_frame_, time);
  if (is_keyframe) keyframe_interval_ = time - std::exchange(last_keyframe_, time);
  const Duration length = length_at(time);
  const Duration to_next_keyframe = length_at(last_keyframe_ + keyframe_interval_);
  const auto parts = (to_next_keyframe - rounding) / longest + 1;
  const bool cuts = is_keyframe
                        ? is_keyframe_due(time) || parts > 1
                        : length + rounding >= (parts > 1 ? to_next_keyframe / parts : longest);
  if (!cuts) return std::nullopt;
  start_ = time;
  return length;
}

bool SegmentCutter::is_keyframe_due(Duration time) const {
  return length_at(time) + rounding >= usual_length;
}

}  // namespace cutwater::output
