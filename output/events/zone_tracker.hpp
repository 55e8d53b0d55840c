#pragma once

#include <optional>

#include "core/picture/frame.hpp"
#include "output/events/event.hpp"
#include "stages/analyze/zones.hpp"

namespace cutwater::output {

/// Decides when motion starts and ends in one zone. One thread at a time may call it.
class ZoneTracker {
 public:
  struct Change {
    Event::Type type;
    Event::Motion motion;
  };

  /// A motion ends after this long with less than half of `min_area`.
  static constexpr Duration quiet_time = std::chrono::seconds(2);

  explicit ZoneTracker(Zone zone) : zone_(std::move(zone)) {}

  const Zone& zone() const { return zone_; }
  bool moving() const { return motion_.has_value(); }

  /// Takes a frame's measurement, at its stream time.
  std::optional<Change> update(Duration time, const ZoneMeasure& found);
  /// Takes a frame whose mask cannot be trusted. It starts nothing, and counts as quiet.
  std::optional<Change> update_quiet(Duration time);
  /// Ends any motion now.
  std::optional<Change> end();

 private:
  std::optional<Change> watch_for_start(Duration time, const ZoneMeasure& found);

  Zone zone_;
  std::optional<Event::Motion> motion_;
  /// The time with enough foreground minus the time without, so one missed frame resets nothing.
  Duration active_time_{};
  Duration last_frame_{};
  bool was_present_ = false;
  Duration last_active_{};
};

}  // namespace cutwater::output
