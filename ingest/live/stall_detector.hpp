#pragma once

#include <optional>

#include "core/base/error.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

/// The source has been silent for too long.
class SourceSilent : public Error {
 public:
  using Error::Error;
};

/// Decides how long a source may be silent. Unless `stall_timeout` is written, it learns that from
/// the source, over all its connections: a fast camera gets little time, and a slow one enough.
class StallDetector {
 public:
  explicit StallDetector(const SourceSettings& settings = {});

  /// A new attempt to connect starts.
  void begin(Clock::time_point now);
  /// The source has answered at that time, or its next packet is due then.
  void note_life(Clock::time_point time);
  /// `timestamp` is the frame's time on the source's clock, if it has one.
  void note_frame(Clock::time_point now, std::optional<Duration> timestamp);

  Clock::time_point deadline() const { return last_life_ + timeout(); }
  /// Ends the attempt. The next one may wait longer.
  SourceSilent give_up();

  /// How long the source may be silent while it plays.
  Duration stall_timeout() const;

 private:
  void note_gap(Duration gap, Clock::time_point now);
  Duration timeout() const;
  Duration answer_timeout() const;
  Duration first_frame_timeout() const;

  std::optional<Duration> fixed_;
  bool is_rtsp_;

  // Of the present attempt.
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_life_ = began_;
  Clock::time_point first_frame_;
  std::optional<Duration> first_timestamp_;
  bool answered_ = false;
  int frames_ = 0;    ///< Counted only until the rate is known.
  Duration burst_{};  ///< How much video came in the first second, while that lasts.

  // Learned.
  Clock::time_point last_frame_;
  std::optional<Duration> answer_time_;
  std::optional<Duration> first_frame_time_;
  Duration longest_gap_{};  ///< Between recent frames.
  Clock::time_point longest_gap_end_;
  int unanswered_attempts_ = 0;
  int empty_attempts_ = 0;  ///< They were answered, but brought no frame.
  int short_attempts_ = 0;  ///< They brought too few frames to show the rate.
};

}  // namespace cutwater::ingest
