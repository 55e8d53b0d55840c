#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/picture/picture.hpp"

struct AVCodecParameters;

namespace cutwater {

/// `raw` is GStreamer's I420. `other` is any further codec that a demuxer finds.
enum class CodecId { h264, hevc, mjpeg, raw, aac, alaw, mulaw, opus, other };

/// How a player turns and mirrors a picture, in the layout of FFmpeg's display matrix.
using DisplayMatrix = std::array<std::int32_t, 9>;

/// What a decoder or a muxer must know before a track's first packet.
struct StreamFormat {
  CodecId codec = CodecId::h264;

  // Video. Our encoders set all but `display`; a source sets what it has been told.
  Size size;
  ColorTags color;
  std::optional<Ratio> sample_aspect;  ///< Overrides the one in the bitstream.
  std::optional<Ratio> frame_rate;
  std::optional<DisplayMatrix> display;

  // Audio.
  int sample_rate = 0;
  int channels = 0;

  /// The codec's setup data (FFmpeg's `extradata`), such as H.264's parameter sets.
  std::string headers;
  /// Everything else that a demuxer found out, which some decoders need. Null for other formats.
  std::shared_ptr<const AVCodecParameters> demuxed;

  /// The frame rate, or 25 a second if it is unknown.
  Ratio nominal_rate() const { return frame_rate.value_or(Ratio{25, 1}); }
  Duration frame_interval() const { return from_seconds(1 / nominal_rate().value()); }
  /// FFmpeg's name for the codec, such as `h264` or `pcm_alaw`.
  const char* codec_name() const;

  bool operator==(const StreamFormat& other) const;
};

}  // namespace cutwater
