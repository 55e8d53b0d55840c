#include "output/events/camera_events.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "output/events/zone_tracker.hpp"

namespace cutwater::output {

struct CameraEvents::Parts {
  void raise(Event::Type type, WallClock::time_point time) const {
    hub.publish({time, camera, type});
  }

  void raise(const std::optional<ZoneTracker::Change>& change, WallClock::time_point time) const {
    if (change) hub.publish({time, camera, change->type, change->motion});
  }

  void end_motions(WallClock::time_point time) {
    for (ZoneTracker& tracker : trackers) raise(tracker.end(), time);
  }

  void track(const Findings& findings, const Timing& timing) {
    if (findings.scene_changed) raise(Event::Type::scene_change, timing.wall);
    // Just after a reload, frames that were measured with other zones may still come.
    const bool usable =
        findings.trusted && !findings.scene_changed && findings.zones.size() == trackers.size();
    if (usable && timing.damaged) return;
    for (std::size_t i = 0; i < trackers.size(); ++i) {
      raise(usable ? trackers[i].update(timing.time, findings.zones[i])
                   : trackers[i].distrust(timing.time),
            timing.wall);
    }
  }

  const std::string camera;
  EventHub& hub;
  std::mutex mutex;
  std::vector<ZoneTracker> trackers;
  std::optional<bool> up;
};

CameraEvents::CameraEvents(std::string camera, const std::vector<Zone>& zones, EventHub& hub)
    : parts_(new Parts{std::move(camera), hub}) {
  set_zones(zones);
}

CameraEvents::~CameraEvents() {
  parts_->end_motions(WallClock::now());
  for (const ZoneTracker& tracker : parts_->trackers) {
    parts_->hub.release_zone(parts_->camera, tracker.zone().name);
  }
}

void CameraEvents::set_zones(const std::vector<Zone>& zones) {
  const std::lock_guard lock(parts_->mutex);
  std::vector<ZoneTracker> old = std::exchange(parts_->trackers, {});
  for (const Zone& zone : zones) {
    if (const auto same = std::ranges::find(old, zone, &ZoneTracker::zone); same != old.end()) {
      parts_->trackers.push_back(std::move(*same));
      old.erase(same);
    } else {
      parts_->trackers.emplace_back(zone);
      parts_->hub.add_zone(parts_->camera, zone.name);
    }
  }
  for (ZoneTracker& tracker : old) {
    parts_->raise(tracker.end(), WallClock::now());
    parts_->hub.remove_zone(parts_->camera, tracker.zone().name);
  }
}

bool CameraEvents::on_result(const Result& result) {
  const std::lock_guard lock(parts_->mutex);
  // A frame that was on its way when the camera went down could start a motion that nothing ends.
  if (parts_->up == false) return false;
  if (result.timing.after_reconnect) parts_->end_motions(result.timing.wall);
  if (result.findings) parts_->track(*result.findings, result.timing);
  return std::ranges::any_of(parts_->trackers, &ZoneTracker::moving);
}

void CameraEvents::set_up(bool up) {
  const std::lock_guard lock(parts_->mutex);
  if (std::exchange(parts_->up, up) == up) return;
  const auto now = WallClock::now();
  if (!up) parts_->end_motions(now);
  parts_->raise(up ? Event::Type::camera_up : Event::Type::camera_down, now);
}

}  // namespace cutwater::output
