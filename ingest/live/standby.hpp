#pragma once

#include <optional>
#include <vector>

#include "ingest/decode/format_inspector.hpp"
#include "ingest/decoding.hpp"
#include "ingest/time/stream_clock.hpp"

namespace cutwater::ingest {

/// Takes the decoder's place while nobody wants pictures. It keeps the packets since the last
/// keyframe, so that there can be a picture as soon as one is wanted.
class Standby {
 public:
  /// Returns what the stream is like, if that is known and the packet is whole.
  std::optional<StreamInfo> add(const Packet& packet);
  /// From a keyframe on. None if that was too long ago.
  const std::vector<Packet>& packets() const { return packets_; }

 private:
  FormatInspector inspector_;
  RateMeter meter_;
  Duration last_dts_ = no_time;
  std::vector<Packet> packets_;
  std::size_t bytes_ = 0;
};

}  // namespace cutwater::ingest
