#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/http/server.hpp"
#include "daemon/run/camera.hpp"
#include "daemon/run/processors.hpp"

namespace cutwater::daemon {

/// Owns all that a config runs: listeners, processors and cameras. The thread that made it calls
/// `finish`; any thread may call the rest.
class Daemon {
 public:
  /// Throws an Error if a listener or a device cannot be had. Cameras connect in their own time.
  /// Once `stop` is requested, no more of them are started.
  Daemon(const Config& config, Placement placement, const std::stop_token& stop);

  bool is_ready() const { return ready_; }
  /// Whether every worker is getting on with its frames. Cameras that are down do not count.
  bool makes_progress() const;
  std::optional<std::string> fatal_error() const;
  /// `3 of 4 cameras up`.
  std::string summary() const;
  /// In Prometheus's text format.
  std::string metrics() const;
  std::vector<std::shared_ptr<Camera>> cameras() const;
  /// Where a client on this host finds an output; none unless it is `rtsp`.
  std::optional<std::string> url_of(const output::OutputSettings& output) const;

  /// Stops the cameras, and waits until recordings and events are written.
  void finish();

 private:
  void start_camera(const CameraSettings& settings, Processor& processor);

  // In the order that they start. Each may use those above it.
  Processors processors_;
  std::unique_ptr<output::RtspServer> rtsp_;
  output::EventHub events_;
  mutable std::mutex mutex_;  ///< Guards the next two.
  std::map<std::string, StageMetrics> stage_metrics_;
  std::vector<std::shared_ptr<Camera>> cameras_;
  std::atomic<bool> ready_ = false;
  HttpServer http_;
};

}  // namespace cutwater::daemon
