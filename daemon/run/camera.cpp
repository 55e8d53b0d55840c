#include "daemon/run/camera.hpp"

#include <algorithm>

#include "output/record/clip.hpp"

namespace cutwater::daemon {
namespace {

constexpr Metric ring_depth{"cutwater_ring_depth", "Decoded frames that wait for a worker."};
constexpr Metric mask_trusted{"cutwater_mask_trusted", "0 while the model is learning the scene."};
constexpr Metric zone_area{"cutwater_zone_area", "Share of a zone that is foreground."};
constexpr Metric motion_events{"cutwater_motion_events_total", "Motions that have started."};
constexpr Metric cpu_fallback{"cutwater_cpu_fallback",
                              "1 if a part runs on the CPU though the config does not ask for it."};
constexpr Metric recording_bytes{"cutwater_recording_bytes", "What a recording has on disk."};
constexpr Metric recording_oldest{"cutwater_recording_oldest_timestamp_seconds",
                                  "When a recording's oldest file starts."};

/// Viewers keep the last good picture this long while the frames after it fail.
constexpr Duration longest_freeze = std::chrono::seconds(3);

Stages stages_with_zones(const CameraSettings& camera) {
  return with_zones(camera.stages, camera.zones);
}

double pixel_rate(const ingest::StreamInfo& stream, const ingest::SourceSettings& source) {
  const double sent = stream.frame_rate.value();
  return stream.size.area() * std::min(sent, source.max_fps.value_or(sent));
}

}  // namespace

Camera::Camera(const CameraSettings& settings,
               std::shared_ptr<LoadBalancer::Reservation> reservation, const Services& services)
    : name_(settings.name),
      device_(services.device.device),
      processor_(*services.device.processor),
      scenes_(services.scenes),
      reservation_(std::move(reservation)),
      metrics_(settings, services.device.stages),
      monitor_(settings, processor_.name()),
      settings_(std::make_shared<const CameraSettings>(settings)),
      step_services_(scenes_.for_camera(settings)),
      consumers_(new Consumers{{name_, settings.zones, services.events, processor_.cuda_device()},
                               {name_,
                                settings.outputs,
                                {processor_.cuda_device(), &processor_},
                                services.rtsp,
                                metrics_}}),
      channel_(processor_.open(stages_with_zones(settings), WhenFull::drop_oldest, *this)) {
  consumers_->events.set_recorded_zones(output::playable_zones(name_, settings.outputs));
  set_demand(settings);
  open_source(settings.source);
}

template <class T>
void Camera::replace(T& member, T value) {
  const std::lock_guard lock(mutex_);
  std::swap(member, value);
}

std::shared_ptr<const CameraSettings> Camera::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

std::vector<output::OutputStatus> Camera::output_status() const {
  const std::lock_guard lock(mutex_);
  return consumers_ ? consumers_->outputs.status() : std::vector<output::OutputStatus>{};
}

output::MotionStatus Camera::motion_status() const {
  const std::lock_guard lock(mutex_);
  return consumers_ ? consumers_->events.status() : output::MotionStatus{};
}

std::shared_ptr<PictureTap> Camera::tap_of(const output::OutputSettings& output) const {
  const std::lock_guard lock(mutex_);
  return consumers_ ? consumers_->outputs.tap_of(output) : nullptr;
}

std::optional<std::string> Camera::fatal_error() const {
  const std::lock_guard lock(mutex_);
  return fatal_error_;
}

void Camera::expose(Exposition& exposition) const {
  monitor_.expose(exposition);
  metrics_.expose(exposition);
  const auto [is_mask_trusted, zones] = motion_status();
  if (!zones.empty()) exposition.gauge(mask_trusted, {{"camera", name_}}, is_mask_trusted ? 1 : 0);
  for (const output::ZoneStatus& zone : zones) {
    exposition.gauge(zone_area, {{"camera", name_}, {"zone", zone.name}}, zone.area);
    exposition.counter(motion_events, {{"camera", name_}, {"zone", zone.name}}, zone.motions);
  }
  for (const output::OutputStatus& output : output_status()) {
    if (!output.disk_bytes) continue;
    const Exposition::Labels labels{{"camera", name_}, {"output", output.name}};
    exposition.gauge(recording_bytes, labels, static_cast<double>(*output.disk_bytes));
    if (output.oldest_file) {
      exposition.gauge(recording_oldest, labels,
                       to_seconds(output.oldest_file->time_since_epoch()));
    }
  }
  const auto camera = settings();
  const auto fell_back_to_x264 = [&](const output::OutputStatus& output) {
    const auto asked =
        std::ranges::find(camera->outputs, output.name, &output::OutputSettings::name);
    return output.encoder == "x264" && metrics_.is_sending(output.name) &&
           asked != camera->outputs.end() &&
           asked->encoding.encoder == output::EncoderChoice::automatic;
  };
  exposition.gauge(cpu_fallback, {{"camera", name_}, {"part", "encoder"}},
                   device_ && std::ranges::any_of(output_status(), fell_back_to_x264) ? 1 : 0);
  const auto stream = status().stream;
  const std::lock_guard lock(mutex_);
  exposition.gauge(ring_depth, {{"camera", name_}}, channel_ ? channel_->waiting() : 0);
  exposition.gauge(cpu_fallback, {{"camera", name_}, {"part", "stages"}},
                   !device_ && settings_->device.kind != DeviceChoice::Kind::cpu ? 1 : 0);
  exposition.gauge(cpu_fallback, {{"camera", name_}, {"part", "decoder"}},
                   stream && !stream->why_software.empty() ? 1 : 0);
}

void Camera::expect_stages(const Stages& next) {
  if (next != settings_->stages) consumers_->events.suspend_pictures();
}

void Camera::begin_change(const std::vector<output::OutputSettings>& outputs) {
  consumers_->outputs.stop_all_but(outputs);
}

void Camera::wait_for_stopped() { consumers_->outputs.wait_for_stopped(); }

// The order keeps each redaction with the source and the outputs that it was written for: the old
// ones are gone before the stages change, and the new ones start after.
void Camera::complete_change(const CameraSettings& next, output::RtspServer* rtsp) {
  const bool reconnects = next.source != settings_->source;
  if (reconnects) close_source(next);
  if (stages_with_zones(next) != stages_with_zones(*settings_)) switch_stages(next);
  replace(settings_, std::make_shared<const CameraSettings>(next));
  metrics_.configure(next);
  consumers_->outputs.start(next.outputs, rtsp);
  consumers_->events.set_recorded_zones(output::playable_zones(name_, next.outputs));
  set_demand(next);
  if (reconnects) open_source(next.source);
}

void Camera::set_demand(const CameraSettings& settings) {
  const auto copies = [](const output::OutputSettings& output) { return output.encoding.source; };
  wants_packets_ = std::ranges::any_of(settings.outputs, copies);
  wants_audio_ = std::ranges::any_of(settings.outputs, &output::OutputSettings::audio);
  // A model must see every frame. A camera without a source output is there for its pictures.
  always_decodes_ = makes_mask(settings.stages) || !wants_packets_;
}

void Camera::open_source(const ingest::SourceSettings& source) {
  source_.emplace(source,
                  ingest::DecodeTarget{processor_.host_allocator(), processor_.cuda_device()},
                  static_cast<SourceObserver&>(*this));
}

void Camera::close_source(const CameraSettings& next) {
  source_.reset();
  announce_outage();
  monitor_.on_new_source(next.source);
  rebaser_.on_new_source();
  // A new password or transport keeps the learned scene, but a new address shows another one.
  if (next.source.address.location != settings_->source.address.location) {
    replace(channel_, processor_.open(stages_with_zones(next), WhenFull::drop_oldest, *this));
    replace(step_services_, scenes_.for_camera(next));
    consumers_->outputs.on_stages_changed();
  }
}

void Camera::switch_stages(const CameraSettings& next) {
  StepServices step_services = scenes_.for_camera(next);
  // Meanwhile the source's packets wait in its queue, so that no frame is lost.
  const std::lock_guard between_frames(intake_);
  channel_->flush();
  replace(step_services_, std::move(step_services));
  channel_->set_stages(stages_with_zones(next));
  if (next.stages != settings_->stages) {
    consumers_->outputs.on_stages_changed();
    consumers_->events.resume_pictures();
  }
  consumers_->events.set_zones(next.zones);
}

void Camera::request_stop() {
  if (source_) source_->request_stop();
  tap_.close();
  if (consumers_) consumers_->outputs.stop();
}

void Camera::finish() { replace(consumers_, {}); }

std::shared_ptr<LoadBalancer::Reservation> Camera::close() {
  tap_.close();
  source_.reset();
  replace(channel_, {});
  finish();
  return std::move(reservation_);
}

bool Camera::wants_pictures() const {
  if (always_decodes_) return true;
  const Wanted needed = wanted();
  const std::lock_guard lock(mutex_);
  return needed.frame || needed(View::picture, Memory::host) ||
         needed(View::picture, Memory::device) ||
         (consumers_ && consumers_->outputs.wants_source_frames());
}

void Camera::on_packet(const Packet& packet) {
  Packet placed = packet;
  rebaser_.place(placed);
  const std::lock_guard lock(mutex_);
  if (consumers_ && !misplaced_) consumers_->outputs.on_packet(std::move(placed));
}

void Camera::on_audio_format(const std::shared_ptr<const StreamFormat>& format) {
  const std::lock_guard lock(mutex_);
  if (consumers_) consumers_->outputs.on_audio_format(format);
}

void Camera::on_frame(Frame frame) {
  if (misplaced_) return on_dropped(DropReason::shutdown);
  const std::lock_guard lock(intake_);
  rebaser_.place(frame.timing);
  if (wants_packets_) {
    const std::lock_guard consumers_lock(mutex_);
    if (consumers_) consumers_->outputs.on_source_frame(frame);
  }
  channel_->submit(std::move(frame));
}

void Camera::on_up(const ingest::StreamInfo& stream) {
  reservation_->set_pixel_rate(pixel_rate(stream, settings()->source));
  misplaced_ = reservation_->device() != device_;
  if (misplaced_) return;
  monitor_.on_up(stream);
  const std::lock_guard lock(mutex_);
  if (consumers_) consumers_->events.set_up(true);
}

void Camera::on_down(std::string_view error) {
  announce_outage();
  monitor_.on_down(error);
}

void Camera::on_ended() {
  announce_outage();
  monitor_.on_ended();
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
  if (consumers_) consumers_->events.add_wanted(wanted);
  return wanted;
}

StepServices Camera::services() const {
  const std::lock_guard lock(mutex_);
  return step_services_;
}

void Camera::on_result(const Result& result) {
  metrics_.on_processed(result);
  tap_.on_result(result);
  objects_.on_result(result);
  const std::lock_guard lock(mutex_);
  failing_since_.reset();
  if (!consumers_) return;
  consumers_->outputs.set_motion(consumers_->events.on_result(result));
  consumers_->outputs.on_result(result);
}

void Camera::on_dropped(DropReason reason) {
  metrics_.on_dropped(reason);
  if (reason != DropReason::error && reason != DropReason::damaged) return;
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  if (!failing_since_) failing_since_ = now;
  if (consumers_ && now - *failing_since_ >= longest_freeze) consumers_->outputs.on_no_pictures();
}

}  // namespace cutwater::daemon
