#include "ingest/live/packet_tap.hpp"

#include <utility>

namespace cutwater::ingest {

void PacketTap::interrupt() {
  video_.interrupt();
  audio_.interrupt();
  audio_format_.reset();
  started_ = showing_video_ = false;
}

void PacketTap::set_audio_format(std::shared_ptr<const StreamFormat> format) {
  if (format && audio_format_ ? *format == *audio_format_ : format == audio_format_) return;
  audio_format_ = std::move(format);
  if (started_) observer_.on_audio_format(audio_format_);
}

void PacketTap::pass(Packet& packet) {
  if (packet.track == Track::video) return pass_video(packet);
  if (!started_ || !audio_.place(packet) || !observer_.wants_audio()) return;
  set_audio_format(packet.format);
  packet.format = audio_format_;
  show(packet);
}

void PacketTap::pass_video(Packet& packet) {
  if (!started_ && !packet.keyframe) return;
  if (!std::exchange(started_, true)) observer_.on_audio_format(audio_format_);
  video_.place(packet);
  audio_.note_video(video_, packet.arrived);

  if (!observer_.wants_packets()) {
    showing_video_ = false;
  } else if (packet.keyframe && !packet.corrupt) {
    if (inspector_.inspect(packet)) decode_times_.expect_reordering(inspector_.reordered_frames());
    showing_video_ = inspector_.format() != nullptr;
  }
  Packet shown = packet;
  decode_times_.complete(shown, from_seconds(1 / video_.frame_rate().value()));
  // The decoder falls back on it if the camera stamps its B-frames in the wrong order.
  packet.dts = shown.dts;
  shown.format = inspector_.format();
  if (showing_video_) show(std::move(shown));
}

void PacketTap::show(Packet packet) {
  packet.wall = wall_time_of(packet.arrived);
  observer_.on_packet(packet);
}

}  // namespace cutwater::ingest
