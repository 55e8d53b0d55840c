#include "daemon/run/camera.hpp"

namespace cutwater::daemon {
namespace {

Stages stages_with_zones(const CameraSettings& camera) {
  Stages stages = camera.stages;
  if (!camera.zones.empty()) stages.emplace_back(Zones{camera.zones});
  return stages;
}

}  // namespace

Camera::Camera(CameraSettings settings, const Surroundings& surroundings)
    : settings_(std::move(settings)),
      processor_(surroundings.processor),
      metrics_(settings_, surroundings.stage_metrics),
      connection_(settings_, processor_.name()),
      consumers_(new Consumers{{settings_.name, settings_.zones, surroundings.events},
                               {settings_.name, settings_.outputs, processor_.cuda_device(),
                                surroundings.rtsp, metrics_}}),
      channel_(processor_.open(stages_with_zones(settings_), WhenFull::drop_oldest, *this)),
      source_(settings_.source, {processor_.host_allocator(), processor_.cuda_device()}, *this) {}

std::vector<output::OutputStatus> Camera::output_status() const {
  const std::lock_guard lock(mutex_);
  return consumers_ ? consumers_->outputs.status() : std::vector<output::OutputStatus>{};
}

std::optional<std::string> Camera::fatal_error() const {
  const std::lock_guard lock(mutex_);
  return fatal_error_;
}

void Camera::expose(Exposition& exposition) const {
  connection_.expose(exposition);
  metrics_.expose(exposition);
}

void Camera::request_stop() {
  source_.request_stop();
  tap_.close();
  const std::lock_guard lock(mutex_);
  if (consumers_) consumers_->outputs.stop();
}

void Camera::finish() {
  std::unique_lock lock(mutex_);
  const auto finishing = std::move(consumers_);
  lock.unlock();
}

void Camera::on_up(const ingest::StreamInfo& stream) {
  connection_.on_up(stream);
  const std::lock_guard lock(mutex_);
  if (consumers_) consumers_->events.set_up(true);
}

void Camera::on_down(std::string_view error) {
  announce_outage();
  connection_.on_down(error);
}

void Camera::on_ended() {
  announce_outage();
  connection_.on_ended();
}

void Camera::announce_outage() {
  // A result that came after this would look like the camera's return.
  channel_->flush();
  const std::lock_guard lock(mutex_);
  if (!consumers_) return;
  consumers_->events.set_up(false);
  consumers_->outputs.on_camera_down();
}

void Camera::on_device_lost(std::string_view error) {
  const std::lock_guard lock(mutex_);
  fatal_error_ = error;
}

Wanted Camera::wanted() const {
  const std::lock_guard lock(mutex_);
  Wanted wanted = consumers_ ? consumers_->outputs.wanted() : Wanted{};
  tap_.add_wanted(wanted);
  return wanted;
}

void Camera::on_result(const Result& result) {
  metrics_.on_processed(result);
  tap_.on_result(result);
  const std::lock_guard lock(mutex_);
  if (!consumers_) return;
  consumers_->outputs.set_motion(consumers_->events.on_result(result));
  consumers_->outputs.on_result(result);
}

}  // namespace cutwater::daemon
