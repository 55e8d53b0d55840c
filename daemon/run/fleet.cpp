#include "daemon/run/fleet.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "core/base/time.hpp"

namespace cutwater::daemon {
namespace {

using namespace std::chrono_literals;

/// The driver stalls a GPU's other work while it opens or closes a decoder. Many at once would
/// overflow the rings of the cameras that keep running, so they are spaced out if there are any.
class DecoderPacing {
 public:
  DecoderPacing(const Fleet::Plan& plan, std::stop_token stop)
      : needed_(std::ranges::any_of(plan, runs_on_a_gpu)), stop_(std::move(stop)) {}

  void after_opening() const { pause(200ms); }
  void after_closing() const { pause(30ms); }

 private:
  static bool runs_on_a_gpu(const Fleet::Entry& entry) {
    return entry.running && entry.running->processor().cuda_device() &&
           entry.running->settings()->source == entry.settings.source;
  }

  void pause(Duration time) const {
    if (needed_) sleep_until(Clock::now() + time, stop_);
  }

  bool needed_;
  std::stop_token stop_;
};

/// Whether it can be opened a second time, as a move needs.
bool can_reopen(const ingest::Address& source) {
  std::error_code unknown;
  return source.kind != ingest::Address::Kind::standard_input &&
         !std::filesystem::is_fifo(source.location, unknown);
}

Fleet::Plan::const_iterator entry_of(const Camera& camera, const Fleet::Plan& plan) {
  return std::ranges::find_if(
      plan, [&](const Fleet::Entry& entry) { return entry.settings.name == camera.name(); });
}

void log_streams(const Camera& camera) {
  for (const output::OutputStatus& output : camera.output_status()) {
    if (!output.url.empty()) log::info("{}: stream at {}", camera.name(), output.url);
  }
}

}  // namespace

std::vector<std::shared_ptr<Camera>> Fleet::cameras() const {
  const std::lock_guard lock(mutex_);
  return cameras_;
}

std::shared_ptr<Camera> Fleet::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(cameras_, name, &Camera::name);
  return found == cameras_.end() ? nullptr : *found;
}

Fleet::Plan Fleet::plan(const std::vector<CameraSettings>& cameras) {
  Plan plan;
  for (const CameraSettings& camera : cameras) {
    const auto running = find(camera.name);
    if (running && !running->is_misplaced() && balancer_.allows(camera.device, running->device())) {
      plan.push_back({.settings = camera, .running = running});
    } else {
      plan.push_back({.settings = camera, .reservation = reserve_for(camera)});
    }
  }
  return plan;
}

std::shared_ptr<LoadBalancer::Reservation> Fleet::reserve_for(const CameraSettings& camera) {
  auto reservation = balancer_.reserve(camera.device);
  if (!can_reopen(camera.source.address)) reservation->pin();
  processors_.on(reservation->device());
  return reservation;
}

void Fleet::stop_unused(const Plan& plan, const std::stop_token& stop) {
  const DecoderPacing pace(plan, stop);
  std::vector<std::shared_ptr<Camera>> leaving;
  for (const auto& camera : cameras()) {
    const auto entry = entry_of(*camera, plan);
    if (entry != plan.end()) camera->expect_stages(entry->settings.stages);
    if (entry != plan.end() && entry->running) {
      camera->begin_change(entry->settings.outputs);
      continue;
    }
    if (entry == plan.end()) log::info("{}: removed", camera->name());
    leaving.push_back(camera);
    camera->begin_change({});
    const std::lock_guard lock(mutex_);
    std::erase(cameras_, camera);
  }
  for (const auto& camera : leaving) {
    camera->close();
    pace.after_closing();
  }
  for (const auto& camera : cameras()) camera->wait_for_stopped();
}

void Fleet::apply(const Plan& plan, output::RtspServer* rtsp, const std::stop_token& stop) {
  const DecoderPacing pace(plan, stop);
  // Changes that need no pause come first, since their outputs have been stopped.
  for (const bool reconnects : {false, true}) {
    for (const auto& [settings, running, reservation] : plan) {
      if (!running || *running->settings() == settings) continue;
      if ((running->settings()->source != settings.source) != reconnects) continue;
      log::info("{}: changed", settings.name);
      running->complete_change(settings, rtsp);
      log_streams(*running);
      if (reconnects) pace.after_opening();
    }
  }
  for (const auto& [settings, running, reservation] : plan) {
    if (running || stop.stop_requested()) continue;
    start(settings, reservation, rtsp);
    pace.after_opening();
  }
  std::vector<std::shared_ptr<Camera>> as_written;
  for (const Entry& entry : plan) {
    if (auto camera = find(entry.settings.name)) as_written.push_back(std::move(camera));
  }
  const std::lock_guard lock(mutex_);
  cameras_ = std::move(as_written);
}

/// Takes the place of a closed camera of that name, if there is one.
void Fleet::start(const CameraSettings& camera,
                  std::shared_ptr<LoadBalancer::Reservation> reservation,
                  output::RtspServer* rtsp) {
  const Camera::Services services{processors_.on(reservation->device()), events_, scenes_, rtsp};
  const auto started = std::make_shared<Camera>(camera, std::move(reservation), services);
  log_streams(*started);
  const std::lock_guard lock(mutex_);
  const auto closed = std::ranges::find(cameras_, camera.name, &Camera::name);
  (closed == cameras_.end() ? cameras_.emplace_back() : *closed) = started;
}

void Fleet::move_misplaced(output::RtspServer* rtsp) {
  const auto all = cameras();
  const auto misplaced = std::ranges::find_if(all, &Camera::is_misplaced);
  if (misplaced == all.end()) return;

  Camera& camera = **misplaced;
  camera.request_stop();
  const auto settings = camera.settings();
  auto reservation = camera.close();
  try {
    // A reload may have named a device while the camera had yet to open.
    if (!balancer_.allows(settings->device, reservation->device()))
      reservation = reserve_for(*settings);
    log::info("{}: restarting on {}, to share the load", camera.name(),
              processors_.on(reservation->device()).processor->name());
  } catch (const Error& error) {
    log::warning("{}: staying on {}: {}", camera.name(), camera.processor().name(), error.what());
    reservation = balancer_.reserve({DeviceChoice::Kind::cuda, camera.device()});
  }
  start(*settings, std::move(reservation), rtsp);
}

void Fleet::finish() {
  const auto all = cameras();
  for (const auto& camera : all) camera->request_stop();
  for (const auto& camera : all) camera->finish();
}

}  // namespace cutwater::daemon
