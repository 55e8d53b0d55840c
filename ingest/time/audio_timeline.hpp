#pragma once

#include <optional>

#include "ingest/time/video_timeline.hpp"

namespace cutwater::ingest {

/// The least delay with which a track's packets have come lately. Networks only ever add delay, so
/// this follows the sender's clock closely.
class LeastDelay {
 public:
  /// `time` is when the packet was made, on any clock.
  void add(Clock::time_point arrived, Duration time);
  /// None before the first packet.
  std::optional<Duration> get() const;

 private:
  Clock::time_point window_start_;
  std::optional<Duration> in_window_;
  std::optional<Duration> in_previous_window_;
};

/// Moves a source's sound to stream time, in step with its video. It goes by the source's word on
/// how the two clocks relate, and for a live source that gives no credible one, by when the packets
/// arrive. It belongs to one thread at a time.
class AudioTimeline {
 public:
  explicit AudioTimeline(StreamClock::Pace pace) : live_(pace == StreamClock::Pace::live) {}

  /// The next packets come from a new connection.
  void interrupt();
  /// Hears of each video packet after `video` has placed it.
  void note_video(const VideoTimeline& video, Clock::time_point arrived);

  /// The packet's dts is on the sound's own clock. Its pts is on the video's, or unset if that
  /// relation is unknown. Returns false if the packet has no place, and must be dropped.
  bool place(Packet& packet);

 private:
  std::optional<Duration> best_time(const Packet& packet, bool continuous) const;

  bool live_;
  LeastDelay video_delay_;
  LeastDelay audio_delay_;
  Duration video_offset_{};
  Duration video_latest_{};
  std::optional<Duration> expected_;  ///< The next packet's time on the sound's own clock.
  std::optional<Duration> offset_;    ///< From the sound's own clock to stream time.
  Duration earliest_{};               ///< For the next packet, in stream time.
};

}  // namespace cutwater::ingest
