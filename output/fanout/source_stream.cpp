#include "output/fanout/source_stream.hpp"

#include <utility>

namespace cutwater::output {
namespace {

constexpr std::size_t max_group_bytes = 16 << 20;
constexpr std::size_t max_group_packets = 2000;

}  // namespace

void SourceStream::on_source_packet(const Packet& packet, const CameraState& state) {
  Packet stamped = packet;
  stamped.wall = WallClock::now();
  stamped.motion = state.motion;
  if (packet.track == Track::video) stamped.audio_format = state.audio_format;

  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  if (stamped.keyframe) group_.clear();
  sinks().for_each([&](Sink& sink) {
    if (!sink.wants_frames()) return;
    if (!group_.empty()) sink.catch_up(group_);
    sink.offer(stamped);
  });
  remember(stamped);
}

void SourceStream::remember(const Packet& packet) {
  if (group_.empty()) {
    if (!packet.keyframe) return;
    group_bytes_ = 0;
  }
  group_.push_back(packet);
  group_bytes_ += packet.payload.size();
  if (group_bytes_ > max_group_bytes || group_.size() > max_group_packets) group_.clear();
}

// There is no "no signal" picture here: it could not be spliced into the camera's own stream.
void SourceStream::on_source_down() {
  const std::lock_guard lock(mutex_);
  group_.clear();
  if (!stopped_) sinks().for_each([](Sink& sink) { sink.pause(); });
}

void SourceStream::stop() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(stopped_, true)) return;
  const auto deadline = Clock::now() + SinkSet::time_to_finish;
  sinks().for_each([&](Sink& sink) { sink.finish(deadline); });
}

}  // namespace cutwater::output
