#include "output/events/zone_tracker.hpp"

#include <algorithm>
#include <utility>

#include <glib.h>

#include "core/base/owned.hpp"

namespace cutwater::output {
namespace {

bool is_between(const ZoneMeasure& found, double least, double most) {
  return found.area > 0 && found.area >= least && found.area <= most;
}

Box union_of(const Box& a, const Box& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

}  // namespace

std::optional<ZoneTracker::Change> ZoneTracker::update(Duration time, const ZoneMeasure& found) {
  if (!motion_) return watch_for_start(time, found);
  if (!is_between(found, zone_.min_area / 2, zone_.max_area)) return update_quiet(time);
  last_active_ = time;
  motion_->area = std::max(motion_->area, found.area);
  motion_->box = union_of(motion_->box, found.box);
  return std::nullopt;
}

std::optional<ZoneTracker::Change> ZoneTracker::update_quiet(Duration time) {
  if (motion_ && time - last_active_ < quiet_time) return std::nullopt;
  return end();
}

std::optional<ZoneTracker::Change> ZoneTracker::end() {
  active_time_ = {};
  was_present_ = false;
  if (!motion_) return std::nullopt;
  return Change{Event::Type::motion_end, *std::exchange(motion_, std::nullopt)};
}

std::optional<ZoneTracker::Change> ZoneTracker::watch_for_start(Duration time,
                                                                const ZoneMeasure& found) {
  const Duration step = time - std::exchange(last_frame_, time);
  const bool present = is_between(found, zone_.min_area, zone_.max_area);
  if (!present) active_time_ = std::max(active_time_ - step, Duration{});
  if (present && was_present_) active_time_ += step;
  was_present_ = present;
  if (!present || active_time_ < zone_.min_duration) return std::nullopt;

  last_active_ = time;
  motion_ = {Owned<char, g_free>(g_uuid_string_random()).get(), zone_.name, found.area, found.box};
  return Change{Event::Type::motion_start, *motion_};
}

}  // namespace cutwater::output
