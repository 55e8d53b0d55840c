#include "output/record/motion_gate.hpp"

namespace cutwater::output {
namespace {

constexpr std::size_t max_held_bytes = 128 << 20;

}  // namespace

std::vector<Packet> MotionGate::pass(const Packet& packet) {
  const bool motion = (packet.motion & zones_) != 0;
  if (last_motion_) {
    if (motion) last_motion_ = packet.dts;
    // It closes only on a keyframe, so that a motion soon afterwards has one to start from.
    if (packet.dts - *last_motion_ <= after_ || !packet.keyframe) return {packet};
    last_motion_.reset();
  }
  hold(packet);
  if (!motion || held_.empty()) return {};

  std::vector<Packet> released;
  for (const auto& group : held_) released.insert(released.end(), group.begin(), group.end());
  reset();
  last_motion_ = packet.dts;
  return released;
}

void MotionGate::forget_before(Clock::time_point time) {
  forgotten_before_ = time;
  while (!held_.empty() && held_.front().front().arrived < time) drop_oldest_group();
}

void MotionGate::drop_oldest_group() {
  for (const Packet& old : held_.front()) held_bytes_ -= old.payload.size();
  held_.pop_front();
}

void MotionGate::hold(const Packet& packet) {
  if (packet.keyframe && packet.arrived >= forgotten_before_) held_.emplace_back();
  if (held_.empty()) return;
  held_.back().push_back(packet);
  held_bytes_ += packet.payload.size();
  while (held_.size() > 1 &&
         (held_[1].front().dts <= packet.dts - before_ || held_bytes_ > max_held_bytes)) {
    drop_oldest_group();
  }
  if (held_bytes_ > max_held_bytes) reset();  // A camera that sends no more keyframes.
}

}  // namespace cutwater::output
