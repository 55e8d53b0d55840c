#pragma once

#include <memory>
#include <string>

#include "core/picture/frame.hpp"
#include "output/settings.hpp"

namespace cutwater::output {

/// What a decoder must know before a stream's first packet.
struct StreamFormat {
  Codec codec = Codec::h264;
  Size size;
  ColorTags color;
  Ratio sample_aspect;
  Ratio frame_rate;
  std::string headers;  ///< H.264's parameter sets, which every keyframe repeats.

  Duration frame_interval() const { return from_seconds(1 / frame_rate.value()); }
  bool operator==(const StreamFormat&) const = default;
};

/// One encoded frame. No frame depends on a later one. Copies share the bytes.
struct Packet {
  std::shared_ptr<const StreamFormat> format;  ///< Changes only on a keyframe.
  std::shared_ptr<const std::string> bytes;
  Duration time{};
  bool keyframe = true;

  // The encoder leaves these to its feed.
  Clock::time_point arrived;
  WallClock::time_point wall;
  bool motion = false;
  bool no_signal = false;  ///< It shows the "no signal" picture.
};

}  // namespace cutwater::output
