#pragma once

#include <cstdint>
#include <optional>

#include "core/settings/setting.hpp"
#include "media/stream_format.hpp"
#include "pipeline/result.hpp"

namespace cutwater::output {

enum class EncoderChoice { automatic, nvenc, builtin, software };

inline constexpr std::chrono::seconds default_keyframe_interval{2};

/// How pictures become packets. A camera's outputs with equal encodings share one encoder.
struct Encoding {
  View view = View::picture;
  /// `h264` or `mjpeg`, or `raw` for shared memory.
  CodecId codec = CodecId::h264;
  EncoderChoice encoder = EncoderChoice::automatic;
  /// Bits a second. Without it or `qp`, quality is constant.
  std::optional<std::int64_t> bitrate;
  /// Set for MJPEG that travels over RTP, which carries only some sizes.
  bool rtp_jpeg = false;
  /// A constant H.264 quantiser. Keyframes get 3 less.
  std::optional<int> qp;
  /// Unset only for a file, whose encoder then places the keyframes itself.
  std::optional<Duration> keyframe_interval = default_keyframe_interval;
  /// `view: source`: the camera's own packets are passed on, and the rest does not apply.
  bool source = false;

  bool operator==(const Encoding&) const = default;
};

/// The encoder's settings as the user wrote them, in a config or as flags of `process`.
struct EncoderSettings {
  std::optional<Setting> encoder;
  std::optional<Setting> bitrate;
  std::optional<Setting> qp;
  std::optional<Setting> keyframe_interval;

  /// Checks them against each other and against the codec of `encoding`, and sets them there.
  void apply_to(Encoding& encoding) const;
};

}  // namespace cutwater::output
