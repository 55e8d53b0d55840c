#include "daemon/run/daemon.hpp"

#include <algorithm>
#include <fstream>

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "core/picture/buffer_pool.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/run/process_metrics.hpp"
#include "daemon/system/resources.hpp"

namespace cutwater::daemon {
namespace {

/// Far beyond any frame's work, even the CPU's on the largest picture.
constexpr Duration stuck_after = std::chrono::seconds(30);
/// By this long after a reload, the cameras that remain have used every buffer that they need.
constexpr Duration settled_after = std::chrono::seconds(3);

constexpr Metric build_info{"cutwater_build_info", "The version of cutwater."};
constexpr Metric log_dropped{"cutwater_log_messages_dropped_total",
                             "Log messages given up because nothing read standard error."};
constexpr Metric event_sink_up{"cutwater_event_sink_up", "0 while a destination of events fails."};
constexpr Metric events_dropped{"cutwater_events_dropped_total",
                                "Events given up because a destination's queue was full."};

std::unique_ptr<output::RtspServer> open_rtsp(const Config& config) {
  if (!config.rtsp) return nullptr;
  return std::make_unique<output::RtspServer>(output::RtspServerSettings{.host = config.rtsp->host,
                                                                         .port = config.rtsp->port,
                                                                         .access = config.streams,
                                                                         .tls = config.rtsp_tls});
}

std::set<std::string> camera_names(const Config& config) {
  std::set<std::string> names;
  for (const CameraSettings& camera : config.cameras) names.insert(camera.name);
  return names;
}

/// No two daemons that run at once have the same, and editing the cameras does not change it.
std::string identity_of(const Config& config) {
  std::string machine;
  std::ifstream("/etc/machine-id") >> machine;
  const ListenAddress& listen = config.http.listen;
  return fmt::format("{} {} {}", machine, listen.to_string(), listen.port == 0 ? getpid() : 0);
}

void require_same(std::string_view key, const ListenAddress& running, const ListenAddress& next) {
  if (next == running) return;
  throw UsageError(fmt::format("{}: a change from {} to {} takes a restart", key,
                               running.to_string(), next.to_string()));
}

/// Open connections could not switch to or from TLS.
[[noreturn]] void refuse_switch(std::string_view key) {
  throw UsageError(fmt::format("{}: turning it on or off takes a restart", key));
}

}  // namespace

Daemon::Daemon(const Config& config, Reread reread, int rank, std::stop_token stop)
    : reread_(std::move(reread)),
      stop_(std::move(stop)),
      config_(std::make_shared<const Config>(config)),
      rtsp_(open_rtsp(config)),
      balancer_(rank),
      events_({}, [this](const output::Event& event) { event_log_.add(event); },
              {config.state_dir, identity_of(config), camera_names(config)}),
      scenes_(config.state_dir),
      http_(config.http.listen, config.http.tls, make_routes(*this, event_log_)) {
  // Everything that can fail is done before connecting to any camera or broker.
  scenes_.prepare(config);
  const Fleet::Plan plan = fleet_.plan(config.cameras);
  log::info("cutwater {0}: live page at {1}/ and metrics at {1}/metrics", version(), http_.url());
  for (const CameraSettings& camera : config.cameras) {
    log::info("{0}: snapshot at {1}/api/cameras/{0}/snapshot.jpg", camera.name, http_.url());
  }
  events_.configure(config.events);
  scenes_.adopt(config);
  fleet_.apply(plan, rtsp_.get(), stop_);
  events_.keep_only(camera_names(config), config.cameras_elsewhere);
  processors_.measure_memory();
  ready_ = true;
}

std::optional<std::string> Daemon::reload() {
  const std::lock_guard one_at_a_time(reloading_);
  try {
    const Config next = reread_();
    const std::lock_guard lock(changing_);
    if (!ready_) return "cutwater is starting or stopping";
    refuse_what_needs_a_restart(next);
    scenes_.prepare(next);
    const Fleet::Plan plan = fleet_.plan(next.cameras);
    if (!rtsp_) rtsp_ = open_rtsp(next);
    if (next.rtsp && next.rtsp_tls) rtsp_->set_certificate(*next.rtsp_tls);
    http_.set_tls(next.http.tls);
    // Nothing from here on can refuse the config, and no camera has been touched yet.
    if (!change_cameras([&] { apply(next, plan); })) return fatal_error();
  } catch (const std::exception& error) {
    reloads_.on_refused(error.what());
    return error.what();
  }
  reloads_.on_applied();
  return std::nullopt;
}

void Daemon::refuse_what_needs_a_restart(const Config& next) const {
  const auto running = config();
  require_same("http.listen", running->http.listen, next.http.listen);
  if (running->http.tls.has_value() != next.http.tls.has_value()) refuse_switch("http.tls");
  if (next.state_dir != running->state_dir) throw UsageError("state_dir: a change takes a restart");
  if (!running->rtsp || !next.rtsp) return;
  require_same("rtsp.listen", *running->rtsp, *next.rtsp);
  if (running->rtsp_tls.has_value() != next.rtsp_tls.has_value()) refuse_switch("rtsp.tls");
}

void Daemon::apply(const Config& next, const Fleet::Plan& plan) {
  fleet_.stop_unused(plan, stop_);
  scenes_.adopt(next);
  if (!next.rtsp) rtsp_.reset();
  events_.configure(next.events);
  // A reload may swap a redaction for a login, or the reverse. To leave no moment with neither,
  // access is narrowed before the cameras change, and widened after.
  if (next.login) {
    Config narrowed = next;
    narrowed.streams = next.streams.within(config()->streams);
    adopt_access(narrowed);
  }
  fleet_.apply(plan, rtsp_.get(), stop_);
  events_.keep_only(camera_names(next), next.cameras_elsewhere);
  adopt_access(next);
  changed_at_ = Clock::now();
}

void Daemon::adopt_access(const Config& next) {
  if (rtsp_) rtsp_->set_access(next.streams);
  auto copy = std::make_shared<const Config>(next);
  const std::lock_guard lock(mutex_);
  config_.swap(copy);
}

bool Daemon::change_cameras(const std::function<void()>& change) {
  try {
    change();
    return true;
  } catch (const std::exception& error) {
    ready_ = false;
    const std::lock_guard lock(mutex_);
    failure_ = fmt::format("a change of cameras failed half way: {}", describe(error));
    return false;
  }
}

void Daemon::maintain() {
  processors_.measure_memory();
  std::unique_lock lock(changing_);
  if (!ready_) return;
  change_cameras([this] { fleet_.move_misplaced(rtsp_.get()); });
  if (!changed_at_ || Clock::now() - *changed_at_ < settled_after) return;
  changed_at_.reset();
  lock.unlock();
  free_idle_buffers(settled_after - std::chrono::seconds(1));
}

bool Daemon::makes_progress() const { return processors_.make_progress(stuck_after); }

std::optional<std::string> Daemon::fatal_error() const {
  auto lost = processors_.fatal_error();
  for (const auto& camera : cameras()) {
    if (!lost) lost = camera->fatal_error();
  }
  if (lost) return "the GPU is beyond use: " + *lost;
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::shared_ptr<const Config> Daemon::config() const {
  const std::lock_guard lock(mutex_);
  return config_;
}

std::string Daemon::summary() const {
  const auto all = cameras();
  const auto up = std::ranges::count_if(
      all, [](const auto& camera) { return camera->status().state == SourceMonitor::State::up; });
  const auto refusal = reloads_.refusal();
  return fmt::format("{} of {} cameras up{}", up, all.size(),
                     refusal ? "; reload refused: " + refusal->substr(0, refusal->find('\n')) : "");
}

std::string Daemon::metrics() const {
  Exposition exposition;
  exposition.gauge(build_info, {{"version", std::string(version())}}, 1);
  for (const auto& camera : cameras()) camera->expose(exposition);
  processors_.expose(exposition);
  for (const auto& [name, is_configured, error, dropped] : events_.sinks()) {
    const Exposition::Labels labels{{"sink", std::string(name)}};
    exposition.counter(events_dropped, labels, dropped);
    if (is_configured) exposition.gauge(event_sink_up, labels, error.empty() ? 1 : 0);
  }
  exposition.counter(log_dropped, {}, log::dropped_messages());
  reloads_.expose(exposition);
  expose_process(exposition);
  return exposition.text();
}

void Daemon::finish() {
  ready_ = false;
  const std::lock_guard lock(changing_);
  fleet_.finish();
  scenes_.finish();
  events_.finish();
}

}  // namespace cutwater::daemon
