#include "ingest/rtsp/rtp/receiver.hpp"

#include <algorithm>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

constexpr Duration udp_gap_wait = std::chrono::milliseconds(100);
constexpr Duration longest_time = std::chrono::years(10);
constexpr int most_opening_gaps = 4;

class PayloadForwarder final : public Depacketizer {
 public:
  explicit PayloadForwarder(PacketHandler handler) : handler_(std::move(handler)) {}

  void push(const RtpPacket& packet) override {
    handler_({.payload = Payload(std::string(packet.payload))});
  }

 private:
  PacketHandler handler_;
};

std::unique_ptr<Depacketizer> make_depacketizer(const SdpTrack& track, PacketHandler handler) {
  if (audio_format_of(track)) return make_audio_depacketizer(track, std::move(handler));
  if (track.encoding == "jpeg") return make_jpeg_depacketizer(track, std::move(handler));
  if (track.encoding == "mp2t") return std::make_unique<PayloadForwarder>(std::move(handler));
  const CodecId codec = track.encoding == "h264" ? CodecId::h264 : CodecId::hevc;
  return make_nal_depacketizer(codec, track, std::move(handler));
}

}  // namespace

bool RtpReceiver::holds_video(const SdpTrack& track) {
  const std::string& name = track.encoding;
  return name == "h264" || name == "h265" || name == "hevc" || name == "jpeg" || name == "mp2t";
}

RtpReceiver::RtpReceiver(const SdpTrack& track, bool over_tcp, PacketHandler handler)
    : payload_type_(track.payload_type),
      clock_rate_(track.clock_rate),
      decrypter_(SrtpDecrypter::from_sdp(track.crypto)),
      sequencer_(over_tcp ? Duration{} : udp_gap_wait,
                 [this](const RtpPacket& packet) { on_next(packet); }),
      depacketizer_(make_depacketizer(track, [this, handler = std::move(handler)](Packet packet) {
        if (packet.keyframe && !packet.corrupt && opening_gaps_ < most_opening_gaps)
          opening_gaps_.reset();
        handler(std::move(packet));
      })) {
  if (over_tcp) opening_gaps_ = 0;
}

bool RtpReceiver::push(std::string_view bytes, Clock::time_point now) {
  const auto packet = RtpPacket::parse(decrypter_ ? decrypter_->decrypt(bytes) : bytes, now);
  if (!packet && !decrypter_) read_sender_report(bytes);
  if (!packet) return false;
  if (packet->payload_type != payload_type_) {
    sequencer_.skip(packet->number);
    return false;
  }
  sequencer_.push(*packet);
  return true;
}

Clock::time_point RtpReceiver::deadline() const {
  // While a gap is open, the rest of the frame may be among the packets that wait behind it.
  const Clock::time_point gap = sequencer_.deadline();
  return gap != Clock::time_point::max() ? gap : depacketizer_->deadline();
}

void RtpReceiver::expire(Clock::time_point now) {
  sequencer_.expire(now);
  if (now >= deadline()) depacketizer_->flush();
}

/// It is always the first part of an RTCP packet (RFC 3550, 6.4.1).
void RtpReceiver::read_sender_report(std::string_view bytes) {
  if (bytes.size() < 20 || AV_RB8(&bytes[1]) != 200) return;
  const std::uint32_t ssrc = AV_RB32(&bytes[4]);
  const Duration time =
      std::chrono::seconds(AV_RB32(&bytes[8])) + from_seconds(AV_RB32(&bytes[12]) / 0x1p32);
  if (ssrc == ssrc_.value_or(ssrc)) report_ = {ssrc, time, AV_RB32(&bytes[16])};
}

std::optional<Duration> RtpReceiver::sender_clock_offset() const {
  if (!report_ || report_->ssrc != ssrc_) return std::nullopt;
  const auto own = ffmpeg::to_duration(unwrapped(report_->timestamp), {1, clock_rate_});
  // The bound keeps sums of such times from overflowing.
  return own && std::chrono::abs(*own) < longest_time ? std::optional(report_->time - *own)
                                                      : std::nullopt;
}

/// The signed difference carries the time past the wrap of 32 bits, and back for B-frames.
std::int64_t RtpReceiver::unwrapped(std::uint32_t timestamp) const {
  return ticks_ + static_cast<std::int32_t>(timestamp - static_cast<std::uint32_t>(ticks_));
}

void RtpReceiver::on_next(RtpPacket packet) {
  // A camera that numbers all its tracks together leaves gaps inside every large frame. Over TCP
  // its numbers are then ignored, and the decoder is left to find any damage.
  if (opening_gaps_ == most_opening_gaps) packet.after_gap = false;
  if (opening_gaps_ && packet.after_gap) ++*opening_gaps_;
  ssrc_ = packet.ssrc;
  ticks_ = unwrapped(packet.timestamp);
  const auto time = ffmpeg::to_duration(ticks_, {1, clock_rate_});
  if (!time || std::chrono::abs(*time) > longest_time) ticks_ = 0;
  packet.time = ticks_ == 0 ? Duration{} : *time;
  depacketizer_->push(packet);
}

}  // namespace cutwater::ingest
