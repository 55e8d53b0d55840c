#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "media/packet.hpp"
#include "output/events/event_hub.hpp"
#include "output/events/zone_tracker.hpp"
#include "pipeline/result.hpp"

namespace cutwater::output {

struct ZoneStatus {
  std::string name;
  double area = 0;  ///< The share that is foreground.
  bool has_motion = false;
  std::int64_t motions = 0;  ///< How many have started.
};

struct MotionStatus {
  bool is_mask_trusted = false;
  std::vector<ZoneStatus> zones;
};

/// Turns one camera's results and outages into events. Any thread may call it; it never waits.
class CameraEvents {
 public:
  /// `zones` are those of the camera's findings, and empty for a camera without a mask.
  /// `cuda_device` is the GPU of its processor.
  CameraEvents(std::string camera, const std::vector<Zone>& zones, EventHub& hub,
               std::optional<int> cuda_device = {});
  /// Ends open motions.
  ~CameraEvents();

  /// Ends the open motions of the zones that change, and has the broker forget those that go. The
  /// others carry on.
  void set_zones(const std::vector<Zone>& zones);
  /// Drops the pictures that have yet to go out, and takes none until `resume_pictures`. It is for
  /// a change of stages, since the new ones may hide what those pictures show.
  void suspend_pictures();
  void resume_pictures();
  /// The zones whose motions can be played from a recording, and so get a `clip`.
  void set_recorded_zones(ZoneBits zones);

  /// Asks for the picture if a snapshot may be taken of it.
  void add_wanted(Wanted& wanted) const;
  /// Returns the zones that have motion. From a scene change until the mask is trusted again, a
  /// motion would go unseen, so that counts as motion in every zone.
  ZoneBits on_result(const Result& result);
  /// Raises `camera_up` or `camera_down`, unless that was the last one raised.
  void set_up(bool up);

  MotionStatus status() const;

 private:
  struct WatchedZone {
    ZoneTracker tracker;
    ZoneStatus status;
    WallClock::time_point started;
    /// The open motion's frame with the most foreground, and that share.
    std::optional<Picture> best_picture;
    double best_area = 0;
  };

  void track(const Findings& findings, const Result& result);
  void raise(Event::Type type, WallClock::time_point time);
  void raise(std::size_t zone, const std::optional<ZoneTracker::Change>& change,
             WallClock::time_point time);
  void end_motions(WallClock::time_point time);

  const std::string camera_;
  EventHub& hub_;
  const std::optional<int> cuda_device_;
  const Memory picture_memory_;

  mutable std::mutex mutex_;
  std::vector<WatchedZone> zones_;
  ZoneBits recorded_zones_ = 0;
  std::optional<bool> is_up_;
  bool is_mask_trusted_ = false;
  bool is_relearning_ = false;
  bool takes_pictures_ = true;
  Duration stream_time_{};
};

}  // namespace cutwater::output
