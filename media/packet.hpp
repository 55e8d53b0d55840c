#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/time.hpp"
#include "media/stream_format.hpp"

struct AVPacket;

namespace cutwater {

/// The bytes of a packet. They never change, and copies share them.
class Payload {
 public:
  Payload() = default;
  explicit Payload(std::string bytes);
  /// Also keeps the packet's side data, such as a palette, for the decoder.
  explicit Payload(std::shared_ptr<const AVPacket> packet) : packet_(std::move(packet)) {}

  std::string_view bytes() const;
  std::size_t size() const { return bytes().size(); }
  /// The bytes as FFmpeg takes them, padded. Null if default-constructed.
  const AVPacket* av_packet() const { return packet_.get(); }

 private:
  std::shared_ptr<const AVPacket> packet_;
};

enum class Track { video, audio };

/// A set of a camera's zones, with bit i for its i-th zone.
using ZoneBits = std::uint64_t;

/// The value of a timestamp that the source did not give.
inline constexpr Duration no_time = Duration::min();

/// One encoded picture or block of sound, from a source or from an encoder. It is cheap to copy.
struct Packet {
  Track track = Track::video;
  std::shared_ptr<const StreamFormat> format;  ///< Changes only on a keyframe.
  Payload payload;

  // A packet that reaches an output has both timestamps. They differ only with B-frames.
  Duration pts = no_time;  ///< When it is shown.
  Duration dts = no_time;  ///< When it is decoded.
  Duration duration{};     ///< Zero if unknown.

  bool keyframe = false;
  bool corrupt = false;       ///< Part of it, or of the packet before it, was lost.
  bool follows_loss = false;  ///< An earlier frame was lost, but this one does not depend on it.

  Clock::time_point arrived;   ///< When the source delivered it, or the frame that it encodes.
  WallClock::time_point wall;  ///< The same moment on the calendar. Set for outputs.
  ZoneBits motion = 0;         ///< The zones that had motion then. Set for outputs.
  /// For video on its way to an output: the format of the sound that goes with it, if any does.
  std::shared_ptr<const StreamFormat> audio_format;
  bool no_signal = false;  ///< It encodes the "no signal" picture.
};

}  // namespace cutwater
