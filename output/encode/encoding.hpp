#pragma once

#include <cstdint>
#include <optional>

#include "media/stream_format.hpp"
#include "pipeline/result.hpp"

namespace cutwater::output {

enum class EncoderChoice { automatic, nvenc, software };

/// How pictures become packets. A camera's outputs with equal encodings share one encoder.
struct Encoding {
  View view = View::picture;
  /// `h264` or `mjpeg`, or `raw` for shared memory.
  CodecId codec = CodecId::h264;
  EncoderChoice encoder = EncoderChoice::automatic;
  /// Bits a second. Without it, quality is constant.
  std::optional<std::int64_t> bitrate;
  /// Set for MJPEG that travels over RTP, which carries only some sizes.
  bool rtp_jpeg = false;

  bool operator==(const Encoding&) const = default;
};

}  // namespace cutwater::output
