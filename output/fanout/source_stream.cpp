#include "output/fanout/source_stream.hpp"

#include <utility>

namespace cutwater::output {
namespace {

constexpr std::size_t max_recent_bytes = 16 << 20;
constexpr std::size_t max_recent_packets = 2000;

}  // namespace

void SourceStream::add(Sink& sink) {
  const std::lock_guard lock(mutex_);
  sink.start_with(recent_);
  sinks().add(sink);
}

void SourceStream::await_replacements(bool awaited) {
  const std::lock_guard lock(mutex_);
  awaits_replacements_ = awaited;
}

void SourceStream::on_source_packet(const Packet& packet, const CameraState& state) {
  Packet stamped = packet;
  stamped.wall = WallClock::now();
  stamped.motion = state.motion;
  if (packet.track == Track::video) stamped.audio_format = state.audio_format;

  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  if (stamped.keyframe && !awaits_replacements_) forget();
  if (stamped.keyframe) last_keyframe_ = recent_.size();
  const auto since_keyframe = std::span(recent_).subspan(last_keyframe_);
  sinks().for_each([&](Sink& sink) {
    if (!sink.wants_frames()) return;
    if (!since_keyframe.empty()) sink.catch_up(since_keyframe);
    sink.offer(stamped);
  });
  remember(stamped);
}

void SourceStream::remember(const Packet& packet) {
  if (recent_.empty() && !packet.keyframe) return;
  recent_.push_back(packet);
  recent_bytes_ += packet.payload.size();
  if (recent_bytes_ > max_recent_bytes || recent_.size() > max_recent_packets) forget();
}

void SourceStream::forget() {
  recent_.clear();
  recent_bytes_ = last_keyframe_ = 0;
}

// There is no "no signal" picture here: it could not be spliced into the camera's own stream.
void SourceStream::on_source_down() {
  const std::lock_guard lock(mutex_);
  forget();
  if (!stopped_) sinks().for_each([](Sink& sink) { sink.pause(); });
}

void SourceStream::stop() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(stopped_, true)) return;
  const auto deadline = Clock::now() + SinkSet::time_to_finish;
  sinks().for_each([&](Sink& sink) { sink.finish(deadline); });
}

}  // namespace cutwater::output
