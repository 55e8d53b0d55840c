#pragma once

#include <optional>
#include <vector>

#include "core/picture/frame.hpp"

namespace cutwater::ingest {

/// An output could not tell apart the times of frames that are closer than this.
inline constexpr Duration shortest_step = std::chrono::microseconds(100);

/// The calendar's time at a recent moment.
WallClock::time_point wall_time_of(Clock::time_point moment);

/// What is known of a frame's time.
struct SourceTime {
  std::optional<Duration> timestamp;  ///< On the source's clock, which may do anything.
  std::optional<Ratio> declared_rate;
  Clock::time_point arrived;
};

/// Keeps a stream's nominal frame rate: the declared one, unless the measured one differs.
class RateMeter {
 public:
  Ratio rate() const { return measured_.value_or(declared_.value_or(Ratio{25, 1})); }

  void declare(std::optional<Ratio> rate);
  /// Takes the time from one frame to the next.
  void observe(Duration step);

 private:
  std::optional<Ratio> declared_;
  std::optional<Ratio> measured_;
  std::vector<Duration> steps_;
};

/// Turns a source's timestamps into stream time, which starts at 0 and always rises. It keeps their
/// spacing where that is credible. It belongs to one thread.
class StreamClock {
 public:
  /// A live source's frames arrive as they are filmed, so its timestamps can be checked against
  /// ours.
  enum class Pace { live, recorded };

  /// In a recording that is `discontinuous`, a long gap is a jump of the clock, not a time lapse.
  explicit StreamClock(Pace pace, bool discontinuous = true)
      : pace_(pace), discontinuous_(discontinuous) {}

  Timing place(const SourceTime& stamp);
  /// For a timestamp that is in stream time already. It is changed only if it does not rise.
  Timing follow(const SourceTime& stamp);
  /// A frame has come that is not placed, because it lies before the last one that was.
  void pass_over(Clock::time_point arrived);
  /// The next frame comes from a new connection, whose clock has nothing to do with the last.
  void interrupt() { interrupted_ = true; }

 private:
  Duration step_to(const SourceTime& stamp);
  Timing finish(const SourceTime& stamp);

  Pace pace_;
  bool discontinuous_;
  RateMeter meter_;
  std::optional<SourceTime> last_;
  Duration time_{};
  int frames_in_step_ = 1;
  bool interrupted_ = false;
};

}  // namespace cutwater::ingest
