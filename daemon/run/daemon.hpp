#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/http/routes/event_log.hpp"
#include "daemon/http/server/server.hpp"
#include "daemon/run/fleet.hpp"
#include "daemon/run/reload_status.hpp"

namespace cutwater::daemon {

/// Owns all that a config runs: listeners, processors and cameras. The thread that made it calls
/// `finish`, and one thread `maintain`; any thread may call the rest.
class Daemon {
 public:
  /// Reads the config anew, or throws why it cannot.
  using Reread = std::function<Config()>;

  /// Throws an Error if a listener or a device cannot be opened. Cameras connect in the background.
  /// Once `stop` is requested, no more of them are started. `rank` is as for LoadBalancer.
  Daemon(const Config& config, Reread reread, int rank, std::stop_token stop);

  bool is_ready() const { return ready_; }
  /// Whether every worker is making progress. Cameras that are down do not count.
  bool makes_progress() const;
  /// The error that makes a restart necessary, if there is one.
  std::optional<std::string> fatal_error() const;
  /// `3 of 4 cameras up`, and why the latest reload was refused, if it was.
  std::string summary() const;
  /// In Prometheus's text format.
  std::string metrics() const;
  /// The one that runs now.
  std::shared_ptr<const Config> config() const;
  std::vector<std::shared_ptr<Camera>> cameras() const { return fleet_.cameras(); }
  /// Null if there is none.
  std::shared_ptr<Camera> camera(std::string_view name) const { return fleet_.find(name); }
  const output::EventHub& events() const { return events_; }

  /// Rereads the config and waits until it runs. If it is refused, nothing changes and the reason
  /// is returned.
  std::optional<std::string> reload();
  /// Does the periodic work that may wait for a GPU. Call it a few times a second.
  void maintain();

  /// Stops the cameras, and waits until recordings and events are written.
  void finish();

 private:
  void refuse_what_needs_a_restart(const Config& next) const;
  void apply(const Config& next, const Fleet::Plan& plan);
  void adopt_access(const Config& next);
  /// Runs a change that cannot be undone half way: a failure, such as a lack of threads, is fatal.
  bool change_cameras(const std::function<void()>& change);

  const Reread reread_;
  const std::stop_token stop_;
  std::atomic<bool> ready_ = false;
  ReloadStatus reloads_;
  /// Held through a reload, so that an older reading of the file never follows a newer one.
  std::mutex reloading_;

  mutable std::mutex mutex_;  ///< Guards the next two.
  std::shared_ptr<const Config> config_;
  std::optional<std::string> failure_;

  /// Held while cameras or listeners change. It guards the next two.
  std::mutex changing_;
  std::optional<Clock::time_point> changed_at_;  ///< Set until the buffers left idle are freed.
  std::unique_ptr<output::RtspServer> rtsp_;

  // In the order that they start. Each may use those above it.
  LoadBalancer balancer_;
  Processors processors_;
  EventLog event_log_;
  output::EventHub events_;
  SceneServices scenes_;
  Fleet fleet_{balancer_, processors_, events_, scenes_};
  HttpServer http_;
};

}  // namespace cutwater::daemon
