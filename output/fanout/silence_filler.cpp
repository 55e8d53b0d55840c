#include "output/fanout/silence_filler.hpp"

#include <algorithm>

#include "media/ffmpeg/convert.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Sound that stays away for longer has stopped, and is not merely late.
constexpr Duration longest_wait = 1s;
/// After a longer gap in the video too, the stream starts afresh.
constexpr Duration longest_gap = 3s;
constexpr Duration usual_packet = 20ms;

/// One element with no spectral bands. Empty unless the config (ISO 14496-3) is that of AAC-LC or
/// HE-AAC with one such element.
std::string silent_aac(std::string_view config) {
  if (config.size() < 2) return {};
  const unsigned type = static_cast<std::uint8_t>(config[0]) >> 3;
  const unsigned layout = static_cast<std::uint8_t>(config[1]) >> 3 & 15;
  if (type != 2 && type != 5 && type != 29) return {};
  return layout == 1 ? "\x01\x40\x20\x07" : layout == 2 ? "\x21\x10\x04\x60\x8c\x1c" : "";
}

/// Empty if there is none for this format.
std::string silent_bytes(const StreamFormat& format) {
  if (format.sample_rate <= 0 || format.channels < 1 || format.channels > 2) return {};
  const std::size_t samples = format.channels * (format.sample_rate * usual_packet / 1s);
  if (format.codec == CodecId::alaw) return std::string(samples, '\xd5');
  if (format.codec == CodecId::mulaw) return std::string(samples, '\xff');
  if (format.codec == CodecId::opus) return "\xf8\xff\xfe";  // 20 ms with CELT's silence flag.
  return format.codec == CodecId::aac ? silent_aac(format.headers) : "";
}

Duration packet_length(const StreamFormat& format) {
  if (format.codec != CodecId::aac) return usual_packet;
  const int samples = std::max(ffmpeg::parameters_of(format)->frame_size, 1024);
  return Duration(samples * 1s) / format.sample_rate;
}

}  // namespace

bool SilenceFiller::supports(const StreamFormat& format) { return !silent_bytes(format).empty(); }

SilenceFiller::SilenceFiller(const std::shared_ptr<const StreamFormat>& format)
    : silence_{.track = Track::audio,
               .format = format,
               .payload = Payload(silent_bytes(*format)),
               .duration = packet_length(*format)} {}

void SilenceFiller::after_picture(Duration time, std::vector<Packet>& track) {
  if (!picture_time_ || time - *picture_time_ > longest_gap) heard_at_ = time;
  picture_time_ = time;
  if (!end_ || time - *end_ > longest_gap) end_ = time;
  if (time - heard_at_ > longest_wait) fill(time, track);
}

void SilenceFiller::add_sound(Packet sound, std::vector<Packet>& track) {
  heard_at_ = picture_time_.value_or(sound.dts);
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
