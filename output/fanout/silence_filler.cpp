#include "output/fanout/silence_filler.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "media/ffmpeg/convert.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Sound that stays away for longer has stopped, and is not merely late.
constexpr Duration longest_wait = 1s;
/// After a longer gap in the video too, the stream starts afresh.
constexpr Duration longest_gap = 3s;
constexpr Duration usual_packet = 20ms;

/// A frame whose channels have no spectral bands (ISO 14496-3, 4.4.2). Empty unless the config is
/// that of AAC-LC or HE-AAC with a standard layout.
std::string silent_aac(std::string_view config) {
  // Each layout's elements by their ids: 0 is one channel, 1 a pair, and 3 the low frequencies.
  static constexpr std::array<std::string_view, 8> layouts{"",    "0",   "1",    "01",
                                                           "010", "011", "0113", "01113"};
  if (config.size() < 2) return {};
  const unsigned type = static_cast<std::uint8_t>(config[0]) >> 3;
  const unsigned layout = static_cast<std::uint8_t>(config[1]) >> 3 & 15;
  if ((type != 2 && type != 5 && type != 29) || layout == 0 || layout >= layouts.size()) return {};

  const std::string channel = "01100100" + std::string(14, '0');  // A gain, and nothing else.
  std::map<char, int> counts;
  std::string bits;
  for (const char id : layouts[layout]) {
    bits += fmt::format("{:03b}{:04b}", id - '0', counts[id]++);
    bits += id == '1' ? fmt::format("0{0}{0}", channel) : channel;
  }
  bits += "1110000000";  // The end, and padding.
  std::string bytes;
  for (std::size_t at = 0; at + 8 <= bits.size(); at += 8)
    bytes += static_cast<char>(std::stoi(bits.substr(at, 8), nullptr, 2));
  return bytes;
}

/// Empty if there is none for this format.
std::string silent_bytes(const StreamFormat& format) {
  if (format.sample_rate <= 0 || format.channels <= 0) return {};
  const std::size_t samples = format.channels * (format.sample_rate * usual_packet / 1s);
  if (format.codec == CodecId::alaw) return std::string(samples, '\xd5');
  if (format.codec == CodecId::mulaw) return std::string(samples, '\xff');
  // 20 ms with CELT's silence flag.
  if (format.codec == CodecId::opus && format.channels <= 2) return "\xf8\xff\xfe";
  return format.codec == CodecId::aac ? silent_aac(format.headers) : "";
}

Duration packet_length(const StreamFormat& format) {
  if (format.codec != CodecId::aac) return usual_packet;
  const int samples = std::max(ffmpeg::parameters_of(format)->frame_size, 1024);
  return Duration(samples * 1s) / format.sample_rate;
}

}  // namespace

std::optional<Packet> silent_packet(const std::shared_ptr<const StreamFormat>& format) {
  std::string bytes = silent_bytes(*format);
  if (bytes.empty()) return std::nullopt;
  return Packet{.track = Track::audio,
                .format = format,
                .payload = Payload(std::move(bytes)),
                .duration = packet_length(*format)};
}

void SilenceFiller::after_picture(Duration time, std::vector<Packet>& track) {
  if (!picture_time_ || time - *picture_time_ > longest_gap) heard_at_ = time;
  picture_time_ = time;
  if (!end_ || time - *end_ > longest_gap) end_ = time;
  if (time - heard_at_ > longest_wait) fill(time, track);
}

void SilenceFiller::add_sound(Packet sound, std::vector<Packet>& track) {
  heard_at_ = std::max(picture_time_.value_or(sound.dts), sound.dts);
  if (sound.dts < silent_until_) return;
  if (end_ && sound.dts - *end_ <= longest_gap) fill(sound.dts, track);
  end_ = sound.dts + (sound.duration > 0s ? sound.duration : silence_.duration);
  track.push_back(std::move(sound));
}

void SilenceFiller::fill(Duration until, std::vector<Packet>& track) {
  while (*end_ + silence_.duration <= until) {
    silence_.pts = silence_.dts = *end_;
    track.push_back(silence_);
    silent_until_ = *end_ += silence_.duration;
  }
}

}  // namespace cutwater::output
