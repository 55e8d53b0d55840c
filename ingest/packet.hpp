#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/picture/geometry.hpp"
#include "ingest/ffmpeg.hpp"

namespace cutwater::ingest {

/// How a player turns and mirrors a picture, in the layout of FFmpeg's display matrix.
using DisplayMatrix = std::array<std::int32_t, 9>;

/// What a container or a session description says of a video stream.
struct StreamFormat {
  ffmpeg::Parameters parameters{ffmpeg::allocated(avcodec_parameters_alloc())};
  AVRational time_base{1, 90'000};
  std::optional<Ratio> frame_rate;
  std::optional<Ratio> sample_aspect;  ///< Wins over the codec's.
  std::optional<DisplayMatrix> display;
};

/// One encoded frame.
struct Packet {
  ffmpeg::Packet data = ffmpeg::make_packet();
  std::shared_ptr<const StreamFormat> format;
  Clock::time_point arrived;
  bool follows_loss = false;  ///< A frame before it is missing, and it does not depend on that.

  bool is_key() const { return (data->flags & AV_PKT_FLAG_KEY) != 0; }
  /// Part of it, or something just before it, is missing.
  bool is_corrupt() const { return (data->flags & AV_PKT_FLAG_CORRUPT) != 0; }
};

inline std::optional<Ratio> if_positive(AVRational ratio) {
  if (ratio.num <= 0 || ratio.den <= 0) return std::nullopt;
  return Ratio{ratio.num, ratio.den};
}

}  // namespace cutwater::ingest
