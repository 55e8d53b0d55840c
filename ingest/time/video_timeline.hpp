#pragma once

#include <optional>
#include <set>

#include "ingest/time/stream_clock.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Moves a video's packets from the source's clock to stream time, in decoding order. It belongs to
/// one thread at a time.
class VideoTimeline {
 public:
  explicit VideoTimeline(StreamClock clock) : clock_(std::move(clock)) {}

  /// The next packet comes from a new connection.
  void interrupt();
  /// Shifts the timestamps that the packet has. One from a source that has none at all gets both.
  void place(Packet& packet);

  /// What was added to the last packet's timestamps.
  Duration offset() const { return offset_; }
  /// The stream time of the latest picture so far.
  Duration latest() const { return latest_; }
  Ratio frame_rate() const { return frame_rate_; }

 private:
  bool is_reordered(Duration timestamp, bool keyframe) const;

  StreamClock clock_;
  std::optional<bool> follows_pts_;  ///< Otherwise dts. A connection's first packet decides.
  std::optional<Duration> highest_;  ///< Of the source's timestamps.
  std::optional<Duration> previous_highest_;
  Duration offset_{};
  Duration latest_{};
  Ratio frame_rate_{25, 1};
};

/// Gives packets in stream time the timestamps that a container needs: a dts that always rises, and
/// a pts that is not before it. RTP carries no dts.
class DecodeTimes {
 public:
  /// The stream says that so many frames may be decoded before one that is shown earlier.
  void expect_reordering(int frames) { depth_ = frames; }
  void complete(Packet& packet, Duration frame_interval);

 private:
  int depth_ = 0;
  std::multiset<Duration> unshown_;  ///< The pts that have not yet been used as a dts.
  std::optional<Duration> last_dts_;
};

}  // namespace cutwater::ingest
