#pragma once

#include <memory>
#include <string>
#include <vector>

#include "output/events/event_hub.hpp"
#include "pipeline/result.hpp"
#include "stages/analyze/zones.hpp"

namespace cutwater::output {

/// Turns one camera's results and outages into events. Any thread may call it; it never waits.
class CameraEvents {
 public:
  /// `zones` are those of the camera's findings, and empty for a camera without a mask.
  CameraEvents(std::string camera, const std::vector<Zone>& zones, EventHub& hub);
  /// Ends open motions.
  ~CameraEvents();

  /// Ends the open motions of the zones that change, and has the broker forget those that go. The
  /// others carry on.
  void set_zones(const std::vector<Zone>& zones);

  /// Returns whether any zone has motion, for `CameraOutputs::set_motion`.
  bool on_result(const Result& result);
  /// Raises `camera_up` or `camera_down`, unless that was the last one raised.
  void set_up(bool up);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace cutwater::output
