#include "ingest/rtsp/rtp_frames.hpp"

#include <algorithm>
#include <utility>

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::size_t longest_headers = 64 << 10;

/// What the start of an access unit says about it.
struct Opening {
  std::optional<std::size_t> picture_at;  ///< Where the first slice starts.
  bool random_access = false;
  bool has_sequence_parameters = false;
};

/// The NAL unit types are those of H.264's and H.265's table 7-1.
Opening read_opening(Bytes unit, CodecId codec) {
  if (codec == CodecId::mjpeg) return {.picture_at = 0, .random_access = true};
  const bool h264 = codec == CodecId::h264;
  Opening opening;
  for (std::size_t at = 0; at + 3 < unit.size(); ++at) {
    if (unit[at] != 0 || unit[at + 1] != 0 || unit[at + 2] != 1) continue;
    const int type = h264 ? unit[at + 3] & 0x1f : unit[at + 3] >> 1 & 0x3f;
    if (type == (h264 ? 7 : 33)) opening.has_sequence_parameters = true;
    if (h264 ? type >= 1 && type <= 5 : type < 32) {
      opening.picture_at = at;
      opening.random_access = h264 ? type == 5 : type >= 16;
      break;
    }
  }
  return opening;
}

}  // namespace

void RtpFrames::on_sequence_number(std::uint16_t number) {
  if (expected_number_ && number != *expected_number_) lost_ = true;
  expected_number_ = number + 1;
}

std::optional<Packet> RtpFrames::assemble(Bytes unit, std::uint32_t timestamp) {
  if (!read_opening(unit, codec_).picture_at) {
    if (headers_.size() > longest_headers) headers_.clear();
    headers_.insert(headers_.end(), unit.begin(), unit.end());
    return std::nullopt;
  }
  std::vector<std::uint8_t> whole = std::exchange(headers_, {});
  whole.insert(whole.end(), unit.begin(), unit.end());
  Packet packet{.payload = Payload(std::string(whole.begin(), whole.end())),
                .arrived = Clock::now()};

  const Opening opening = read_opening(whole, codec_);
  // Cameras that refresh gradually mark where to join only by repeating their parameter sets. The
  // first unit proves nothing: it starts with those of the session description, whatever it is.
  packet.keyframe = opening.random_access || (opening.has_sequence_parameters && format_);
  if (std::exchange(lost_, false)) {
    // JPEG's depayloader puts out only whole images.
    packet.follows_loss = codec_ == CodecId::mjpeg;
    packet.corrupt = !packet.follows_loss;
  }
  if (!format_) {
    const std::string headers(packet.payload.bytes().substr(0, opening.picture_at.value_or(0)));
    format_ =
        std::make_shared<const StreamFormat>(StreamFormat{.codec = codec_, .headers = headers});
  }
  packet.format = format_;

  // The signed difference carries the time past the wrap of 32 bits, and back for B-frames.
  time_ += static_cast<std::int32_t>(timestamp - static_cast<std::uint32_t>(time_));
  packet.pts = ffmpeg::to_duration(time_, ffmpeg::video_clock).value_or(no_time);
  return packet;
}

}  // namespace cutwater::ingest
