#include "output/events/camera_events.hpp"

#include <algorithm>
#include <utility>

#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::output {

CameraEvents::CameraEvents(std::string camera, const std::vector<Zone>& zones, EventHub& hub,
                           std::optional<int> cuda_device)
    : camera_(std::move(camera)),
      hub_(hub),
      cuda_device_(cuda_device),
      picture_memory_(JpegEncoder::memory(cuda_device)) {
  set_zones(zones);
}

CameraEvents::~CameraEvents() {
  end_motions(WallClock::now());
  hub_.set_unavailable(camera_);
}

void CameraEvents::set_zones(const std::vector<Zone>& zones) {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    ZoneTracker& tracker = zones_[i].tracker;
    if (std::ranges::count(zones, tracker.zone()) == 0) raise(i, tracker.end(), WallClock::now());
  }
  const std::vector<WatchedZone> old = std::exchange(zones_, {});
  std::vector<std::string> names;
  for (const Zone& zone : zones) {
    names.push_back(zone.name);
    const auto same_name = std::ranges::find_if(
        old, [&](const WatchedZone& other) { return other.status.name == zone.name; });
    zones_.push_back(same_name != old.end() ? *same_name
                                            : WatchedZone{ZoneTracker(zone), {zone.name}});
    if (zones_.back().tracker.zone() != zone) zones_.back().tracker = ZoneTracker(zone);
  }
  hub_.set_zones(camera_, names);
}

void CameraEvents::suspend_pictures() {
  const std::lock_guard lock(mutex_);
  takes_pictures_ = false;
  hub_.withdraw_picture(camera_);
  for (WatchedZone& zone : zones_) {
    zone.best_picture.reset();
    zone.best_area = 0;
  }
}

void CameraEvents::resume_pictures() {
  const std::lock_guard lock(mutex_);
  takes_pictures_ = true;
}

void CameraEvents::set_recorded_zones(ZoneBits zones) {
  const std::lock_guard lock(mutex_);
  recorded_zones_ = zones;
}

void CameraEvents::add_wanted(Wanted& wanted) const {
  const std::lock_guard lock(mutex_);
  // Only a download costs anything. A motion takes several frames to start, so that can wait.
  const bool needs_download = cuda_device_ && picture_memory_ == Memory::host;
  const auto may_need = [&](const WatchedZone& zone) {
    return !needs_download || zone.status.area > 0 || zone.status.has_motion;
  };
  if (std::ranges::any_of(zones_, may_need) && hub_.wants_pictures()) {
    wanted(View::picture, picture_memory_) = true;
  }
}

ZoneBits CameraEvents::on_result(const Result& result) {
  const std::lock_guard lock(mutex_);
  // A frame that was on its way when the camera went down could start a motion that nothing ends.
  if (is_up_ == false) return 0;
  stream_time_ = result.timing.time;
  if (result.timing.after_reconnect) end_motions(result.timing.wall);
  if (result.findings) track(*result.findings, result);

  ZoneBits moving = 0;
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    if (is_relearning_ || zones_[i].status.has_motion) moving |= ZoneBits{1} << i;
  }
  return moving;
}

void CameraEvents::track(const Findings& findings, const Result& result) {
  const Timing& timing = result.timing;
  if (findings.scene_changed) raise(Event::Type::scene_change, timing.wall);
  is_mask_trusted_ = findings.trusted && !findings.scene_changed;
  is_relearning_ = findings.scene_changed || (is_relearning_ && !findings.trusted);
  // Just after a reload, frames that were measured with other zones may still come.
  const bool usable = is_mask_trusted_ && findings.zones.size() == zones_.size();
  if (usable && timing.damaged) return;

  const auto& picture = result.pictures(View::picture, picture_memory_);
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    WatchedZone& zone = zones_[i];
    const double area = zone.status.area = usable ? findings.zones[i].area : 0;
    raise(i,
          usable ? zone.tracker.update(timing.time, findings.zones[i])
                 : zone.tracker.update_quiet(timing.time),
          timing.wall);
    const bool is_best = area > zone.best_area && area <= zone.tracker.zone().max_area;
    if (zone.status.has_motion && is_best && picture && takes_pictures_ && hub_.wants_pictures()) {
      zone.best_picture = picture;
      zone.best_area = area;
    }
  }
}

void CameraEvents::raise(Event::Type type, WallClock::time_point time) {
  hub_.publish({time, camera_, type, std::nullopt, stream_time_});
}

void CameraEvents::raise(std::size_t zone, const std::optional<ZoneTracker::Change>& change,
                         WallClock::time_point time) {
  if (!change) return;
  WatchedZone& watched = zones_[zone];
  Event event{time, camera_, change->type, change->motion, stream_time_};
  watched.status.has_motion = change->type == Event::Type::motion_start;
  if (watched.status.has_motion) {
    ++watched.status.motions;
    watched.started = time - watched.tracker.zone().min_duration;
  } else if ((recorded_zones_ >> zone & 1) != 0) {
    event.motion->clip = clip_path(camera_, watched.started, time);
  }
  watched.best_area = 0;
  const auto picture = std::exchange(watched.best_picture, std::nullopt);
  hub_.publish(std::move(event),
               picture ? std::optional(MotionPicture{*picture, cuda_device_}) : std::nullopt);
}

void CameraEvents::end_motions(WallClock::time_point time) {
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    raise(i, zones_[i].tracker.end(), time);
    zones_[i].status.area = 0;
  }
}

void CameraEvents::set_up(bool up) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_up_, up) == up) return;
  const auto now = WallClock::now();
  if (!up) {
    end_motions(now);
    is_mask_trusted_ = false;
  }
  raise(up ? Event::Type::camera_up : Event::Type::camera_down, now);
}

MotionStatus CameraEvents::status() const {
  const std::lock_guard lock(mutex_);
  MotionStatus status{is_mask_trusted_};
  for (const WatchedZone& zone : zones_) status.zones.push_back(zone.status);
  return status;
}

}  // namespace cutwater::output
