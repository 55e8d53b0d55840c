#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "media/packet.hpp"

namespace cutwater::output {

/// Lets through the packets from `before` a motion to `after` it, starting on a keyframe.
/// One thread at a time may call it.
class MotionGate {
 public:
  MotionGate(Duration before, Duration after, ZoneBits zones)
      : before_(before), after_(after), zones_(zones) {}

  /// The packets to record now: none while all is quiet.
  std::vector<Packet> pass(const Packet& packet);
  /// Forgets the held packets that arrived before `time`, and those that depend on them.
  void forget_before(Clock::time_point time);
  /// Forgets everything, for when the stream breaks off.
  void reset() { *this = {before_, after_, zones_}; }

 private:
  void hold(const Packet& packet);
  void drop_oldest_group();

  Duration before_;
  Duration after_;
  ZoneBits zones_;
  /// Each group starts with a keyframe.
  std::deque<std::vector<Packet>> held_;
  std::size_t held_bytes_ = 0;
  std::optional<Duration> last_motion_;
  Clock::time_point forgotten_before_ = Clock::time_point::min();
};

}  // namespace cutwater::output
