#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/run/camera.hpp"

namespace cutwater::daemon {

/// Owns the running cameras, and brings them in line with a config. One thread at a time may
/// change it, and any thread may call the `const` members.
class Fleet {
 public:
  /// One camera of the new config.
  struct Entry {
    const CameraSettings& settings;
    std::shared_ptr<Camera> running;                         ///< Null if it is to be started,
    std::shared_ptr<LoadBalancer::Reservation> reservation;  ///< and then on this reservation.
  };
  /// It refers to the settings that it was made from, and is valid until the fleet next changes.
  using Plan = std::vector<Entry>;

  /// The arguments must outlive it.
  Fleet(LoadBalancer& balancer, Processors& processors, output::EventHub& events,
        SceneServices& scenes)
      : balancer_(balancer), processors_(processors), events_(events), scenes_(scenes) {}

  std::vector<std::shared_ptr<Camera>> cameras() const;
  /// Null if there is none.
  std::shared_ptr<Camera> find(std::string_view name) const;

  /// Finds and starts the devices, or throws an Error. It touches no camera.
  Plan plan(const std::vector<CameraSettings>& cameras);
  /// Stops the cameras and outputs that the plan does not keep, and waits for them.
  void stop_unused(const Plan& plan, const std::stop_token& stop = {});
  /// Does the rest, after `stop_unused`. Once `stop` is requested, it starts no more cameras.
  void apply(const Plan& plan, output::RtspServer* rtsp, const std::stop_token& stop = {});

  /// Restarts one camera whose pixel rate has turned out to suit another GPU better. Many at once
  /// would hold up the others.
  void move_misplaced(output::RtspServer* rtsp);

  /// Stops the cameras for good, and waits until their recordings are written.
  void finish();

 private:
  std::shared_ptr<LoadBalancer::Reservation> reserve_for(const CameraSettings& camera);
  void start(const CameraSettings& camera, std::shared_ptr<LoadBalancer::Reservation> reservation,
             output::RtspServer* rtsp);

  LoadBalancer& balancer_;
  Processors& processors_;
  output::EventHub& events_;
  SceneServices& scenes_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Camera>> cameras_;
};

}  // namespace cutwater::daemon
