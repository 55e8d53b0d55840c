#include "tests/support/rtp_payloads.hpp"

#include <fmt/core.h>
#include <glib.h>

#include "core/base/owned.hpp"

namespace cutwater::test {
namespace {

using namespace std::string_literals;

constexpr std::size_t largest_payload = 1000;

int type_of(Codec codec, const std::string& unit) {
  return codec == Codec::h264 ? unit[0] & 0x1f : unit[0] >> 1 & 0x3f;
}

std::string bytes_of(std::initializer_list<std::size_t> values) {
  return {values.begin(), values.end()};
}

/// For images as FFmpeg writes them: 4:2:0, with one quantization table.
std::vector<std::string> jpeg_payloads(const std::string& image, Size size) {
  const std::string table = image.substr(image.find("\xff\xdb") + 5, 64);
  const std::string scan = image.substr(image.find("\xff\xda") + 14);
  std::vector<std::string> payloads;
  for (std::size_t at = 0; at < scan.size(); at += largest_payload) {
    std::string payload =
        bytes_of({0, at >> 16, at >> 8, at, 1, 255, size.width / 8U, size.height / 8U});
    if (at == 0) payload.append(bytes_of({0, 0, 0, 128})).append(table).append(table);
    payloads.push_back(payload.append(scan, at, largest_payload));
  }
  return payloads;
}

}  // namespace

std::vector<std::string> split_units(Codec codec, const std::string& frame) {
  if (codec == Codec::mjpeg) return {frame};
  std::vector<std::string> units;
  for (std::size_t at = frame.find("\0\0\1"s); at != std::string::npos;) {
    const std::size_t start = at + 3;
    at = frame.find("\0\0\1"s, start);
    std::string unit = frame.substr(start, at - start);
    unit.erase(unit.find_last_not_of('\0') + 1);
    if (type_of(codec, unit) != (codec == Codec::h264 ? 9 : 35)) units.push_back(unit);
  }
  return units;
}

bool is_parameter_set(Codec codec, const std::string& unit) {
  const int type = type_of(codec, unit);
  return codec == Codec::h264 ? type == 7 || type == 8 : type >= 32 && type <= 34;
}

std::vector<std::string> rtp_payloads(const Clip& clip, const std::string& unit) {
  if (clip.codec == Codec::mjpeg) return jpeg_payloads(unit, clip.size);
  if (unit.size() <= largest_payload) return {unit};
  std::string header = unit.substr(0, clip.codec == Codec::h264 ? 1 : 2);
  header[0] = static_cast<char>(clip.codec == Codec::h264 ? (unit[0] & 0xe0) | 28 : 49 << 1);
  std::vector<std::string> payloads;
  for (std::size_t at = header.size(); at < unit.size(); at += largest_payload) {
    const int first = payloads.empty() ? 0x80 : 0;
    const int last = at + largest_payload >= unit.size() ? 0x40 : 0;
    payloads.push_back(header + static_cast<char>(first | last | type_of(clip.codec, unit)));
    payloads.back().append(unit, at, largest_payload);
  }
  return payloads;
}

std::string describe_video(const Clip& clip) {
  if (clip.codec == Codec::mjpeg) return "m=video 0 RTP/AVP 26\r\na=rtpmap:26 JPEG/90000\r\n";
  const bool h264 = clip.codec == Codec::h264;
  std::string parameters = h264 ? "packetization-mode=1; sprop-parameter-sets=" : "";
  for (const std::string& unit : split_units(clip.codec, clip.packets[0].bytes)) {
    if (!is_parameter_set(clip.codec, unit)) continue;
    const Owned<char, g_free> text(
        g_base64_encode(reinterpret_cast<const guchar*>(unit.data()), unit.size()));
    parameters +=
        h264 ? fmt::format("{},", text.get())
             : fmt::format("sprop-{}ps={};", "vsp"[type_of(clip.codec, unit) - 32], text.get());
  }
  parameters.pop_back();
  return fmt::format("m=video 0 RTP/AVP 96\r\na=rtpmap:96 H26{}/90000\r\na=fmtp:96 {}\r\n",
                     h264 ? 4 : 5, parameters);
}

}  // namespace cutwater::test
