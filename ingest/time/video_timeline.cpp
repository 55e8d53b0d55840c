#include "ingest/time/video_timeline.hpp"

#include <algorithm>
#include <utility>

namespace cutwater::ingest {
namespace {

constexpr int deepest_reordering = 16;
/// How far a B-frame may lie before the first keyframe.
constexpr Duration longest_lead = std::chrono::seconds(1);
constexpr Duration shortest_outage = std::chrono::milliseconds(300);

}  // namespace

void VideoTimeline::interrupt() {
  clock_.interrupt();
  follows_pts_.reset();
  highest_ = previous_highest_ = std::nullopt;
}

void VideoTimeline::place(Packet& packet) {
  if (!follows_pts_) follows_pts_ = packet.pts != no_time;
  const Duration timestamp = *follows_pts_ ? packet.pts : packet.dts;
  const bool timed = timestamp != no_time;
  if (highest_ && (!timed || is_reordered(timestamp, packet.keyframe))) {
    clock_.pass_over(packet.arrived);
  } else {
    const Timing timing = clock_.place({timed ? std::optional(timestamp) : std::nullopt,
                                        packet.format->frame_rate, packet.arrived});
    latest_ = timing.time;
    frame_rate_ = timing.frame_rate;
    if (!timed) {
      packet.pts = packet.dts = latest_;
      return;
    }
    previous_highest_ = std::exchange(highest_, timestamp);
    // After a jump, B-frames still lie just before this frame.
    if (std::exchange(offset_, latest_ - timestamp) != offset_) previous_highest_.reset();
  }
  for (Duration* time : {&packet.pts, &packet.dts}) {
    if (*time != no_time) *time += offset_;
  }
}

/// A B-frame lies between the two latest frames. Any other step back is a jump of the clock.
bool VideoTimeline::is_reordered(Duration timestamp, bool keyframe) const {
  return *follows_pts_ && !keyframe && timestamp < *highest_ &&
         timestamp > previous_highest_.value_or(*highest_ - longest_lead);
}

void DecodeTimes::complete(Packet& packet, Duration frame_interval) {
  if (packet.dts == no_time && packet.pts == no_time) {
    packet.dts = last_dts_.value_or(Duration{}) + frame_interval;
  } else if (packet.dts == no_time) {
    // The frames before an outage have all been shown.
    if (packet.keyframe && !unshown_.empty() &&
        packet.pts - *unshown_.rbegin() > (depth_ + 2) * frame_interval + shortest_outage) {
      unshown_.clear();
    }
    // Not every stream declares its B-frames.
    if (last_dts_ && packet.pts <= *last_dts_) depth_ = std::min(depth_ + 1, deepest_reordering);
    // The frames' times in rising order, `depth_` frames late.
    unshown_.insert(packet.pts);
    while (std::ssize(unshown_) > depth_ + 1) unshown_.erase(unshown_.begin());
    const auto missing = depth_ + 1 - std::ssize(unshown_);
    packet.dts = *unshown_.begin() - missing * frame_interval;
    if (missing == 0) unshown_.erase(unshown_.begin());
  }
  if (last_dts_) packet.dts = std::max(packet.dts, *last_dts_ + shortest_step);
  packet.pts = std::max(packet.pts, packet.dts);
  last_dts_ = packet.dts;
}

}  // namespace cutwater::ingest
