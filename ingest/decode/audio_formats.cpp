#include "ingest/decode/audio_formats.hpp"

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace cutwater::ingest {
namespace {

using namespace std::string_literals;

constexpr std::array aac_rates{96'000, 88'200, 64'000, 48'000, 44'100, 32'000, 24'000,
                               22'050, 16'000, 12'000, 11'025, 8'000,  7'350};
constexpr unsigned aac_low_complexity = 2;

std::string make_config(unsigned object_type, unsigned rate_index, unsigned channels) {
  const unsigned bits = object_type << 11 | rate_index << 7 | channels << 3;
  return {static_cast<char>(bits >> 8), static_cast<char>(bits)};
}

}  // namespace

std::optional<StreamFormat> aac_format(std::string_view config) {
  if (config.size() < 2) return std::nullopt;
  const unsigned bits = AV_RB16(config.data());
  const unsigned rate_index = bits >> 7 & 15;
  const int channels = static_cast<int>(bits >> 3 & 15);
  if (bits >> 11 == 0 || rate_index >= aac_rates.size() || channels == 0 || channels > 7) {
    return std::nullopt;
  }
  return StreamFormat{.codec = CodecId::aac,
                      .sample_rate = aac_rates[rate_index],
                      .channels = channels == 7 ? 8 : channels,
                      .headers = std::string(config)};
}

std::string aac_config(int sample_rate, int channels) {
  const auto* rate = std::ranges::find(aac_rates, sample_rate);
  if (rate == aac_rates.end()) return {};
  return make_config(aac_low_complexity, rate - aac_rates.begin(), channels & 7);
}

std::optional<std::string> take_adts_header(std::string_view& frame) {
  if (frame.size() < 9 || (AV_RB16(frame.data()) & 0xfff6) != 0xfff0) return std::nullopt;
  const unsigned bits = AV_RB16(&frame[2]);
  const bool has_checksum = (frame[1] & 1) == 0;
  frame.remove_prefix(has_checksum ? 9 : 7);
  return make_config((bits >> 14) + 1, bits >> 10 & 15, bits >> 6 & 7);
}

Duration aac_frame_duration(const StreamFormat& format) {
  return from_seconds(1024.0 / format.sample_rate);
}

// The header is that of RFC 7845, which containers want and RTP does not send.
StreamFormat opus_format(int channels) {
  return {.codec = CodecId::opus,
          .sample_rate = 48'000,
          .channels = channels,
          .headers = "OpusHead\1"s + static_cast<char>(channels) + "\0\0\x80\xbb\0\0\0\0\0"s};
}

Duration opus_packet_duration(std::string_view packet) {
  if (packet.empty()) return {};
  const unsigned mode = AV_RB8(packet.data()) >> 3;
  const unsigned code = packet[0] & 3;
  const unsigned frames = code == 0 ? 1 : code < 3 || packet.size() < 2 ? 2 : packet[1] & 0x3f;
  constexpr std::array silk{10'000, 20'000, 40'000, 60'000};
  const int microseconds = mode < 12   ? silk[mode % 4]
                           : mode < 16 ? silk[mode % 2]
                                       : 2'500 << mode % 4;
  return std::chrono::microseconds(frames * microseconds);
}

}  // namespace cutwater::ingest
