#include "daemon/run/daemon.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/http/routes.hpp"

namespace cutwater::daemon {
namespace {

/// Far beyond any frame's work, even the CPU's on the largest picture.
constexpr Duration stuck_after = std::chrono::seconds(30);

constexpr Metric build_info{"cutwater_build_info", "The version of cutwater."};
constexpr Metric events_dropped{"cutwater_events_dropped_total",
                                "Events given up because a destination's queue was full."};

std::unique_ptr<output::RtspServer> open_rtsp(const Config& config) {
  if (!config.rtsp) return nullptr;
  return std::make_unique<output::RtspServer>(output::RtspServerSettings{.host = config.rtsp->host,
                                                                         .port = config.rtsp->port,
                                                                         .login = config.login,
                                                                         .tls = config.rtsp_tls});
}

}  // namespace

Daemon::Daemon(const Config& config, Placement placement, const std::stop_token& stop)
    : rtsp_(open_rtsp(config)),
      events_({}),
      http_(config.http.listen, config.http.tls, make_routes(*this, config)) {
  // Whatever can fail comes before the first camera or broker hears of us.
  std::vector<Processor*> processors;
  processors.reserve(config.cameras.size());
  for (const CameraSettings& camera : config.cameras) {
    processors.push_back(&processors_.on(placement.place(camera.device)));
  }
  log::info("cutwater {}: metrics at {}/metrics", version(), http_.url());
  events_.configure(config.events);
  for (std::size_t i = 0; i < processors.size() && !stop.stop_requested(); ++i) {
    start_camera(config.cameras[i], *processors[i]);
  }
  ready_ = true;
}

void Daemon::start_camera(const CameraSettings& settings, Processor& processor) {
  log::info("{}: snapshot at {}/api/cameras/{}/snapshot.jpg", settings.name, http_.url(),
            settings.name);
  for (const auto& output : settings.outputs) {
    if (const auto url = url_of(output)) log::info("{}: stream at {}", settings.name, *url);
  }
  const std::lock_guard lock(mutex_);
  StageMetrics& stages =
      stage_metrics_.try_emplace(processor.name(), processor.name()).first->second;
  cameras_.push_back(std::make_shared<Camera>(
      settings, Camera::Surroundings{processor, stages, events_, rtsp_.get()}));
}

bool Daemon::makes_progress() const { return processors_.make_progress(stuck_after); }

std::optional<std::string> Daemon::fatal_error() const {
  for (const auto& camera : cameras()) {
    if (auto error = camera->fatal_error()) return error;
  }
  return processors_.fatal_error();
}

std::string Daemon::summary() const {
  const auto all = cameras();
  const auto up = std::ranges::count_if(
      all, [](const auto& camera) { return camera->status().state == Connection::State::up; });
  return fmt::format("{} of {} cameras up", up, all.size());
}

std::string Daemon::metrics() const {
  Exposition exposition;
  exposition.gauge(build_info, {{"version", std::string(version())}}, 1);
  for (const auto& camera : cameras()) camera->expose(exposition);
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [device, stages] : stage_metrics_) stages.expose(exposition);
  }
  const auto dropped = events_.dropped();
  exposition.counter(events_dropped, {{"sink", "file"}}, dropped.file);
  exposition.counter(events_dropped, {{"sink", "mqtt"}}, dropped.mqtt);
  return exposition.text();
}

std::vector<std::shared_ptr<Camera>> Daemon::cameras() const {
  const std::lock_guard lock(mutex_);
  return cameras_;
}

std::optional<std::string> Daemon::url_of(const output::OutputSettings& output) const {
  const auto* rtsp = std::get_if<output::Rtsp>(&output.kind);
  return rtsp != nullptr ? std::optional(rtsp_->url(rtsp->path)) : std::nullopt;
}

void Daemon::finish() {
  ready_ = false;
  const auto all = cameras();
  for (const auto& camera : all) camera->request_stop();
  for (const auto& camera : all) camera->finish();
  events_.configure({});
}

}  // namespace cutwater::daemon
