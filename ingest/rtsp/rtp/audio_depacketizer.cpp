#include <algorithm>
#include <charconv>
#include <utility>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ingest/decode/audio_formats.hpp"
#include "ingest/rtsp/message.hpp"
#include "ingest/rtsp/rtp/depacketizer.hpp"

namespace cutwater::ingest {
namespace {

constexpr std::size_t largest_audio_frame = 64 << 10;

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    std::uint8_t byte = 0;
    std::from_chars(hex.begin(), hex.begin() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// Up to 32 bits from bit `at` on. Past the end they are zeros.
unsigned bits_at(std::string_view bytes, std::size_t at, std::size_t count) {
  unsigned value = 0;
  for (const std::size_t end = at + count; at < end; ++at) {
    value = value << 1 | (at / 8 < bytes.size() ? bytes[at / 8] >> (7 - at % 8) & 1 : 0);
  }
  return value;
}

std::size_t bit_count(const SdpTrack& track, std::string_view name, int usual) {
  return std::clamp(leading_number(find_parameter(track.parameters, name)).value_or(usual), 0, 32);
}

std::optional<StreamFormat> aac_format_of(const SdpTrack& track) {
  std::string config = from_hex(find_parameter(track.parameters, "config"));
  if (track.encoding == "mp4a-latm") {
    // Without a config here, it would be mixed into the stream, which cameras do not do.
    const unsigned bits = bits_at(config, 15, 16);
    return aac_format(std::string{static_cast<char>(bits >> 8), static_cast<char>(bits)});
  }
  const std::optional<StreamFormat> declared = aac_format(config);
  return declared ? declared : aac_format(aac_config(track.clock_rate, track.channels));
}

/// G.711 and Opus, which put one frame in each payload, and the two ways to send AAC.
class AudioDepacketizer final : public Depacketizer {
 public:
  AudioDepacketizer(const SdpTrack& track, PacketHandler handler)
      : format_(audio_format_of(track)),
        latm_(track.encoding == "mp4a-latm"),
        size_bits_(std::max<std::size_t>(bit_count(track, "sizelength", 13), 1)),
        index_bits_(bit_count(track, "indexlength", 3)),
        index_delta_bits_(bit_count(track, "indexdeltalength", 3)),
        handler_(std::move(handler)) {}

  void push(const RtpPacket& packet) override {
    if (packet.after_gap || packet.time != time_ || partial_.size() > largest_audio_frame) {
      partial_.clear();
    }
    time_ = next_time_ = packet.time;
    if (format_->codec != CodecId::aac) return emit(packet.payload, packet);
    latm_ ? unpack_latm(packet) : unpack_generic(packet);
  }

 private:
  /// RFC 3640: a list of sizes, and then the frames. A large frame takes several payloads.
  void unpack_generic(const RtpPacket& packet) {
    const std::size_t list_bits = bits_at(packet.payload, 0, 16);
    if (packet.payload.size() < 2 + (list_bits + 7) / 8) return;
    const std::string_view list = packet.payload.substr(2);
    std::string_view data = list.substr((list_bits + 7) / 8);
    for (std::size_t at = 0; at + size_bits_ <= list_bits && !data.empty();
         at += size_bits_ + (at == 0 ? index_bits_ : index_delta_bits_)) {
      const std::size_t size = bits_at(list, at, size_bits_);
      const std::string_view part = data.substr(0, size - std::min(size, partial_.size()));
      data.remove_prefix(part.size());
      partial_ += part;
      if (partial_.size() == size) emit(std::exchange(partial_, {}), packet);
    }
  }

  /// RFC 6416: each frame follows its size, which is a sum of bytes that ends with one below 255.
  void unpack_latm(const RtpPacket& packet) {
    partial_ += packet.payload;
    while (true) {
      const std::size_t last = partial_.find_first_not_of('\xff');
      if (last == std::string::npos) return;
      const std::size_t size = 255 * last + AV_RB8(&partial_[last]);
      if (partial_.size() < last + 1 + size) return;
      emit(std::string_view(partial_).substr(last + 1, size), packet);
      partial_.erase(0, last + 1 + size);
    }
  }

  void emit(std::string_view frame, const RtpPacket& from) {
    // Some cameras leave this header on, though RTP has no place for it.
    if (format_->codec == CodecId::aac) take_adts_header(frame);
    if (frame.empty()) return;
    const Duration duration = duration_of(frame);
    handler_({.track = Track::audio,
              .format = format_,
              .payload = Payload(std::string(frame)),
              .dts = std::exchange(next_time_, next_time_ + duration),
              .duration = duration,
              .keyframe = true,
              .arrived = from.arrived});
  }

  Duration duration_of(std::string_view frame) const {
    if (format_->codec == CodecId::aac) return aac_frame_duration(*format_);
    if (format_->codec == CodecId::opus) return opus_packet_duration(frame);
    return from_seconds(static_cast<double>(frame.size()) / format_->channels /
                        format_->sample_rate);
  }

  const std::shared_ptr<const StreamFormat> format_;
  const bool latm_;
  const std::size_t size_bits_;
  const std::size_t index_bits_;
  const std::size_t index_delta_bits_;
  const PacketHandler handler_;
  std::string partial_;
  Duration time_{};       ///< Of the last payload.
  Duration next_time_{};  ///< Of the next frame in it.
};

}  // namespace

std::shared_ptr<const StreamFormat> audio_format_of(const SdpTrack& track) {
  std::optional<StreamFormat> format;
  if (track.media != "audio") return nullptr;
  if (track.encoding == "mpeg4-generic" || track.encoding == "mp4a-latm") {
    format = aac_format_of(track);
  } else if (track.encoding == "opus") {
    format = opus_format(2);  // RTP declares every Opus stream so, and a decoder takes any as such.
  } else if (track.encoding == "pcma" || track.encoding == "pcmu") {
    format = {.codec = track.encoding == "pcma" ? CodecId::alaw : CodecId::mulaw,
              .sample_rate = track.clock_rate,
              .channels = track.channels};
  }
  return format ? std::make_shared<const StreamFormat>(std::move(*format)) : nullptr;
}

std::unique_ptr<Depacketizer> make_audio_depacketizer(const SdpTrack& track,
                                                      PacketHandler handler) {
  return std::make_unique<AudioDepacketizer>(track, std::move(handler));
}

}  // namespace cutwater::ingest
