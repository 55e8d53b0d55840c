#include <algorithm>
#include <array>
#include <map>
#include <utility>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ingest/rtsp/rtp/depacketizer.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::string_literals;
using namespace std::string_view_literals;

/// RTP carries no Huffman tables. These are the four of ITU-T T.81, annex K.3, as a DHT segment.
constexpr std::string_view standard_huffman_tables =
    "\x00\x00\x01\x05\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x01\x02\x03\x04\x05"
    "\x06\x07\x08\x09\x0a\x0b\x01\x00\x03\x01\x01\x01\x01\x01\x01\x01\x01\x01\x00\x00\x00\x00\x00"
    "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x10\x00\x02\x01\x03\x03\x02\x04\x03\x05\x05"
    "\x04\x04\x00\x00\x01\x7d\x01\x02\x03\x00\x04\x11\x05\x12\x21\x31\x41\x06\x13\x51\x61\x07\x22"
    "\x71\x14\x32\x81\x91\xa1\x08\x23\x42\xb1\xc1\x15\x52\xd1\xf0\x24\x33\x62\x72\x82\x09\x0a\x16"
    "\x17\x18\x19\x1a\x25\x26\x27\x28\x29\x2a\x34\x35\x36\x37\x38\x39\x3a\x43\x44\x45\x46\x47\x48"
    "\x49\x4a\x53\x54\x55\x56\x57\x58\x59\x5a\x63\x64\x65\x66\x67\x68\x69\x6a\x73\x74\x75\x76\x77"
    "\x78\x79\x7a\x83\x84\x85\x86\x87\x88\x89\x8a\x92\x93\x94\x95\x96\x97\x98\x99\x9a\xa2\xa3\xa4"
    "\xa5\xa6\xa7\xa8\xa9\xaa\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9"
    "\xca\xd2\xd3\xd4\xd5\xd6\xd7\xd8\xd9\xda\xe1\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xf1\xf2\xf3"
    "\xf4\xf5\xf6\xf7\xf8\xf9\xfa\x11\x00\x02\x01\x02\x04\x04\x03\x04\x07\x05\x04\x04\x00\x01\x02"
    "\x77\x00\x01\x02\x03\x11\x04\x05\x21\x31\x06\x12\x41\x51\x07\x61\x71\x13\x22\x32\x81\x08\x14"
    "\x42\x91\xa1\xb1\xc1\x09\x23\x33\x52\xf0\x15\x62\x72\xd1\x0a\x16\x24\x34\xe1\x25\xf1\x17\x18"
    "\x19\x1a\x26\x27\x28\x29\x2a\x35\x36\x37\x38\x39\x3a\x43\x44\x45\x46\x47\x48\x49\x4a\x53\x54"
    "\x55\x56\x57\x58\x59\x5a\x63\x64\x65\x66\x67\x68\x69\x6a\x73\x74\x75\x76\x77\x78\x79\x7a\x82"
    "\x83\x84\x85\x86\x87\x88\x89\x8a\x92\x93\x94\x95\x96\x97\x98\x99\x9a\xa2\xa3\xa4\xa5\xa6\xa7"
    "\xa8\xa9\xaa\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xd2\xd3"
    "\xd4\xd5\xd6\xd7\xd8\xd9\xda\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xf2\xf3\xf4\xf5\xf6\xf7\xf8"
    "\xf9\xfa"sv;

// Tables K.1 and K.2 there, in zigzag order. The rest of the second one is 99.
constexpr std::array<int, 64> luma_quantizers{
    16, 11, 12,  14,  12,  10, 16, 14,  13,  14,  18,  17,  16, 19,  24,  40,
    26, 24, 22,  22,  24,  49, 35, 37,  29,  40,  58,  51,  61, 60,  57,  51,
    56, 55, 64,  72,  92,  78, 64, 68,  87,  69,  55,  56,  80, 109, 81,  87,
    95, 98, 103, 104, 103, 62, 77, 113, 121, 112, 100, 120, 92, 101, 103, 99};
constexpr std::array<int, 14> chroma_quantizers{17, 18, 18, 24, 21, 24, 47,
                                                26, 26, 47, 99, 66, 56, 66};

constexpr std::string_view start_of_image = "\xff\xd8";
constexpr std::string_view end_of_image = "\xff\xd9";
constexpr std::size_t table_size = 64;

/// The header that starts each RTP payload.
struct JpegHeader {
  std::size_t offset = 0;  ///< Of this payload's data in the scan.
  unsigned type = 0;       ///< 0 for 4:2:2, and 1 for 4:2:0.
  int quality = 0;         ///< From 128 on, the number of tables that the camera sends.
  Size size;
  unsigned restart_interval = 0;
  unsigned wide_tables = 0;  ///< A bit for each table that has 16-bit values.
  std::string_view tables;
  std::string_view data;
};

std::optional<JpegHeader> parse_header(std::string_view bytes) {
  if (bytes.size() < 8) return std::nullopt;
  JpegHeader header{.offset = AV_RB32(bytes.data()) & 0xff'ffff,
                    .type = AV_RB8(&bytes[4]) & 0x3fU,
                    .quality = AV_RB8(&bytes[5]),
                    .size = {8 * AV_RB8(&bytes[6]), 8 * AV_RB8(&bytes[7])}};
  const bool has_restarts = (bytes[4] & 0x40) != 0;
  bytes.remove_prefix(8);
  if (has_restarts) {
    if (bytes.size() < 4) return std::nullopt;
    header.restart_interval = AV_RB16(bytes.data());
    bytes.remove_prefix(4);
  }
  if (header.offset == 0 && header.quality >= 128) {
    if (bytes.size() < 4 || bytes.size() - 4 < AV_RB16(&bytes[2])) return std::nullopt;
    header.wide_tables = AV_RB8(&bytes[1]);
    header.tables = bytes.substr(4, AV_RB16(&bytes[2]));
    bytes.remove_prefix(4 + header.tables.size());
  }
  header.data = bytes;
  return header;
}

std::string tables_for(int quality) {
  quality = std::clamp(quality, 1, 99);
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  std::string tables;
  const auto add = [&](int value) {
    tables += static_cast<char>(std::clamp((value * percent + 50) / 100, 1, 255));
  };
  std::ranges::for_each(luma_quantizers, add);
  std::ranges::for_each(chroma_quantizers, add);
  while (tables.size() < 2 * table_size) add(99);
  return tables;
}

std::string two_bytes(std::size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string segment(char marker, std::string_view content) {
  return ("\xff"s + marker + two_bytes(content.size() + 2)).append(content);
}

/// All that comes before the scan in a JPEG file. Empty if there is no quantization table.
std::string file_header(const JpegHeader& header, std::string_view tables) {
  std::string bytes(start_of_image);
  int count = 0;
  for (; count < 2; ++count) {
    const unsigned wide = header.wide_tables >> count & 1;
    const std::size_t size = table_size << wide;
    if (tables.size() < size) break;
    bytes += segment('\xdb', static_cast<char>(wide << 4 | count) + std::string(tables, 0, size));
    tables.remove_prefix(size);
  }
  if (count == 0) return {};
  if (header.restart_interval > 0) bytes += segment('\xdd', two_bytes(header.restart_interval));
  const char luma_sampling = header.type == 0 ? 0x21 : 0x22;
  const char chroma_table = static_cast<char>(count - 1);
  const std::string components{3, 1,    luma_sampling, 0, 2, 0x11, chroma_table,
                               3, 0x11, chroma_table};
  bytes += segment(
      '\xc0', '\x08' + two_bytes(header.size.height) + two_bytes(header.size.width) + components);
  bytes += segment('\xc4', standard_huffman_tables);
  return bytes + segment('\xda', "\x03\x01\x00\x02\x11\x03\x11\x00\x3f\x00"sv);
}

/// Puts out only whole images.
class JpegDepacketizer final : public Depacketizer {
 public:
  JpegDepacketizer(const SdpTrack& track, PacketHandler handler)
      : announced_size_(track.size), handler_(std::move(handler)) {}

  void push(const RtpPacket& packet) override {
    const std::optional<JpegHeader> header = parse_header(packet.payload);
    if (!header) return;
    arrived_ = packet.arrived;
    if (header->offset == 0) {
      // An image that is still open here had no marker bit, or has lost its end.
      if (!image_.empty() && !packet.after_gap) finish();
      lost_ = lost_ || !image_.empty() || (packet.after_gap && packet.time - time_ > step_ * 3 / 2);
      start(*header, packet);
    } else if (header->offset != scan_size_ || (packet.after_gap && packet.time != time_)) {
      image_.clear();
    }
    if (image_.empty()) {
      lost_ = true;
      return;
    }
    image_ += header->data;
    scan_size_ += header->data.size();
    if (packet.marker || image_.ends_with(end_of_image)) finish();
  }

 private:
  void start(JpegHeader header, const RtpPacket& packet) {
    if (!packet.after_gap) step_ = packet.time - time_;
    time_ = packet.time;
    scan_size_ = 0;
    // RTP's header has room for 2040 pixels, so a larger size comes in the session description.
    if (header.size.width == 0 || header.size.height == 0 ||
        std::max(announced_size_.width, announced_size_.height) > 2040) {
      header.size = announced_size_;
    }
    std::string& tables = tables_[header.quality];
    if (!header.tables.empty()) tables = header.tables.substr(0, 4 * table_size);
    if (header.quality < 128 && tables.empty()) tables.append(tables_for(header.quality));
    // Some cameras leave the file's own header in the data.
    own_header_ = header.data.starts_with(start_of_image);
    image_ = own_header_ ? std::string(start_of_image) : file_header(header, tables);
  }

  void finish() {
    if (own_header_) image_.erase(0, start_of_image.size());
    if (!image_.ends_with(end_of_image)) image_ += end_of_image;
    handler_({.format = format_,
              .payload = Payload(std::exchange(image_, {})),
              .pts = time_,
              .keyframe = true,
              .follows_loss = std::exchange(lost_, false),
              .arrived = arrived_});
  }

  const std::shared_ptr<const StreamFormat> format_ =
      std::make_shared<StreamFormat>(StreamFormat{.codec = CodecId::mjpeg});
  const Size announced_size_;
  const PacketHandler handler_;
  std::map<int, std::string> tables_;  ///< By quality. A camera need send its own only once.
  std::string image_;                  ///< Empty between images.
  bool own_header_ = false;
  std::size_t scan_size_ = 0;
  Duration time_{};
  Duration step_{};  ///< From one image to the next.
  Clock::time_point arrived_;
  bool lost_ = false;
};

}  // namespace

std::unique_ptr<Depacketizer> make_jpeg_depacketizer(const SdpTrack& track, PacketHandler handler) {
  return std::make_unique<JpegDepacketizer>(track, std::move(handler));
}

}  // namespace cutwater::ingest
