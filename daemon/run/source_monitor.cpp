#include "daemon/run/source_monitor.hpp"

#include <array>

namespace cutwater::daemon {
namespace {

constexpr Metric camera_up{"cutwater_camera_up", "1 while frames arrive."};
constexpr Metric camera_reconnects{"cutwater_camera_reconnects_total",
                                   "Times that frames arrived again after an outage."};
constexpr Metric camera_info{"cutwater_camera_info", "Where and how a camera is decoded."};

constexpr std::size_t remembered_causes = 16;

}  // namespace

SourceMonitor::SourceMonitor(const CameraSettings& camera, std::string device)
    : camera_(camera.name), device_(std::move(device)), source_(camera.source.address.shown()) {}

void SourceMonitor::on_up(const ingest::StreamInfo& stream) {
  log::info("{}: up, {} {}x{} at {:.4g} fps, {} decoder, stages on {}", camera_, stream.codec,
            stream.size.width, stream.size.height, stream.frame_rate.value(), stream.decoder,
            device_);
  if (!stream.why_software.empty()) {
    log::warning("{}: decoding in software: {}", camera_, stream.why_software);
  }
  const std::lock_guard lock(mutex_);
  if (status_.state == State::down && status_.stream) ++status_.reconnects;
  status_.state = State::up;
  status_.stream = stream;
}

void SourceMonitor::on_down(std::string_view error) {
  const std::lock_guard lock(mutex_);
  if (status_.state != State::down || causes_.size() > remembered_causes) causes_.clear();
  auto& throttle = causes_.try_emplace(std::string(error), std::chrono::minutes(5)).first->second;
  throttle.write(log::Level::warning,
                 fmt::format("{}: down, will retry {}: {}", camera_, source_, error));
  status_.state = State::down;
  status_.last_error = error;
}

void SourceMonitor::on_ended() {
  log::info("{}: the file has ended; `loop: true` in a config plays it again", camera_);
  const std::lock_guard lock(mutex_);
  status_.state = State::ended;
}

void SourceMonitor::on_new_source(const ingest::SourceSettings& source) {
  const std::lock_guard lock(mutex_);
  source_ = source.address.shown();
  status_ = {.reconnects = status_.reconnects};
}

void SourceMonitor::on_error(std::string_view error) {
  stage_errors_.write(log::Level::error, fmt::format("{}: frame dropped: {}", camera_, error));
  const std::lock_guard lock(mutex_);
  status_.last_error = error;
}

SourceMonitor::Status SourceMonitor::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void SourceMonitor::expose(Exposition& exposition) const {
  const Status now = status();
  exposition.gauge(camera_up, {{"camera", camera_}}, now.state == State::up ? 1 : 0);
  exposition.counter(camera_reconnects, {{"camera", camera_}}, now.reconnects);
  if (!now.stream) return;
  exposition.gauge(camera_info,
                   {{"camera", camera_},
                    {"codec", now.stream->codec},
                    {"decoder", now.stream->decoder},
                    {"device", device_}},
                   1);
}

std::string_view to_string(SourceMonitor::State state) {
  constexpr std::array names{"connecting", "up", "down", "ended"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace cutwater::daemon
