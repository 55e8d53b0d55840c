#include "daemon/run/metrics.hpp"

#include <algorithm>
#include <utility>

namespace cutwater::daemon {
namespace {

std::vector<double> latency_buckets() {
  return {0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1};
}

std::vector<double> stage_buckets() {
  return {1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1};
}

constexpr auto drop_reasons =
    std::to_array<std::pair<DropReason, const char*>>({{DropReason::overload, "overload"},
                                                       {DropReason::damaged, "damaged"},
                                                       {DropReason::rate, "rate"},
                                                       {DropReason::error, "error"},
                                                       {DropReason::shutdown, "shutdown"}});

constexpr Metric stage_duration{"cutwater_stage_duration_seconds",
                                "Time that one frame spent in a stage."};
constexpr Metric frames_received{"cutwater_frames_received_total",
                                 "Frames that came from the source."};
constexpr Metric frames_processed{"cutwater_frames_processed_total",
                                  "Frames that went through every stage."};
constexpr Metric frames_dropped{"cutwater_frames_dropped_total", "Frames that were given up."};
constexpr Metric frames_in_flight{"cutwater_frames_in_flight",
                                  "Frames received, less those processed and dropped."};
constexpr Metric frame_latency{"cutwater_frame_latency_seconds",
                               "From a frame's last packet coming in to its stages being done."};
constexpr Metric foreground_ratio{"cutwater_foreground_ratio",
                                  "Share of the latest mask that is foreground."};
constexpr Metric people_held{"cutwater_people_held",
                             "Places that are covered because a person was found there."};
constexpr Metric solves_unconverged{
    "cutwater_solves_unconverged_total",
    "Frames on which a stage's solve ended short of its tolerance."};
constexpr Metric output_latency{
    "cutwater_output_latency_seconds",
    "From a frame's last packet coming in to its being written or sent."};
constexpr Metric output_errors{"cutwater_output_errors_total", "Failures of an output."};
constexpr Metric output_dropped{"cutwater_output_dropped_total",
                                "Frames that an output was too slow to take."};

constexpr Duration lately = std::chrono::seconds(5);

/// All that a frame may spend time in, each name once.
std::vector<std::string_view> stage_names(const Stages& stages) {
  std::vector<std::string_view> names{"decode", "queue", "upload"};
  for (const Stage& stage : stages) {
    if (std::ranges::count(names, stage_name(stage)) == 0) names.push_back(stage_name(stage));
  }
  names.insert(names.end(), {"download", "encode"});
  return names;
}

}  // namespace

void StageMetrics::observe(std::string_view stage, Duration duration) {
  const std::lock_guard lock(mutex_);
  auto found = stages_.find(stage);
  if (found == stages_.end())
    found = stages_.try_emplace(std::string(stage), stage_buckets()).first;
  found->second.Observe(to_seconds(duration));
}

void StageMetrics::expose(Exposition& exposition) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [stage, histogram] : stages_) {
    exposition.histogram(stage_duration, {{"device", device_}, {"stage", stage}}, histogram);
  }
}

CameraMetrics::Output::Output() : latency(latency_buckets()) {}

CameraMetrics::CameraMetrics(const CameraSettings& camera, StageMetrics& stages)
    : camera_(camera.name), stages_(stages), latency_(latency_buckets()) {
  configure(camera);
}

void CameraMetrics::configure(const CameraSettings& camera) {
  const std::lock_guard lock(mutex_);
  std::erase_if(outputs_, [&](const auto& known) {
    return std::ranges::count(camera.outputs, known.first, &output::OutputSettings::name) == 0;
  });
  for (const auto& output : camera.outputs) outputs_.try_emplace(output.name);
  if (camera.zones.empty()) {
    frames_.foreground_ratio.reset();
  } else if (!frames_.foreground_ratio) {
    frames_.foreground_ratio = 0;
  }
  recent_stages_.clear();
  for (const auto name : stage_names(with_zones(camera.stages, camera.zones)))
    recent_stages_.emplace_back(name, Recent{});
}

void CameraMetrics::Recent::add(Duration value) {
  const auto now = Clock::now();
  mean = std::exchange(updated, now) < now - lately ? value : mean + (value - mean) / 12;
}

void CameraMetrics::on_received() {
  const std::lock_guard lock(mutex_);
  ++frames_.received;
}

void CameraMetrics::on_processed(const Result& result) {
  const auto now = Clock::now();
  latency_.Observe(to_seconds(now - result.timing.arrived));
  const std::lock_guard lock(mutex_);
  recent_latency_.add(now - result.timing.arrived);
  done_[frames_.processed++ % done_.size()] = now;
  if (result.findings) {
    frames_.foreground_ratio = result.findings->foreground_ratio;
    frames_.people_held = result.findings->people_held;
  }
  for (const Solve& solve : result.solves) unconverged_[solve.stage] += solve.converged ? 0 : 1;
}

void CameraMetrics::on_dropped(DropReason reason) {
  const std::lock_guard lock(mutex_);
  ++frames_.dropped[reason];
}

void CameraMetrics::on_stage_time(std::string_view stage, Duration duration) {
  stages_.observe(stage, duration);
  const std::lock_guard lock(mutex_);
  for (auto& [name, recent] : recent_stages_) {
    if (name == stage) recent.add(duration);
  }
}

void CameraMetrics::on_output_latency(std::string_view output, Duration latency) {
  const std::lock_guard lock(mutex_);
  output_named(output).latency.Observe(to_seconds(latency));
  output_named(output).last_sent = Clock::now();
}

bool CameraMetrics::is_sending(const std::string& output) const {
  const std::lock_guard lock(mutex_);
  const auto found = outputs_.find(output);
  return found != outputs_.end() &&
         found->second.last_sent > Clock::now() - std::chrono::seconds(2);
}

void CameraMetrics::on_encode_time(Duration duration) { on_stage_time("encode", duration); }

void CameraMetrics::on_output_dropped(std::string_view output) {
  const std::lock_guard lock(mutex_);
  ++output_named(output).dropped;
}

void CameraMetrics::on_output_error(std::string_view output, std::string_view /*message*/) {
  const std::lock_guard lock(mutex_);
  ++output_named(output).errors;
}

double CameraMetrics::frame_rate() const {
  const auto since = Clock::now() - lately;
  std::vector<Clock::time_point> recent;
  {
    const std::lock_guard lock(mutex_);
    std::ranges::copy_if(done_, std::back_inserter(recent),
                         [&](auto time) { return time > since; });
  }
  if (recent.size() < 2) return 0;
  const auto [first, last] = std::ranges::minmax(recent);
  return (recent.size() - 1) / to_seconds(last - first);
}

Duration CameraMetrics::latency() const {
  const std::lock_guard lock(mutex_);
  return recent_latency_.mean;
}

std::vector<MeanStageTime> CameraMetrics::stage_times() const {
  const auto since = Clock::now() - lately;
  std::vector<MeanStageTime> times;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, recent] : recent_stages_) {
    if (recent.updated > since) times.push_back({name, recent.mean});
  }
  return times;
}

void CameraMetrics::expose(Exposition& exposition) const {
  const std::lock_guard lock(mutex_);
  Frames frames = frames_;
  const Exposition::Labels labels{{"camera", camera_}};
  exposition.counter(frames_received, labels, frames.received);
  exposition.counter(frames_processed, labels, frames.processed);
  std::int64_t in_flight = frames.received - frames.processed;
  for (const auto& [reason, name] : drop_reasons) {
    exposition.counter(frames_dropped, {labels[0], {"reason", name}}, frames.dropped[reason]);
    in_flight -= frames.dropped[reason];
  }
  exposition.gauge(frames_in_flight, labels, in_flight);
  exposition.histogram(frame_latency, labels, latency_);
  if (frames.foreground_ratio) {
    exposition.gauge(foreground_ratio, labels, *frames.foreground_ratio);
    exposition.gauge(people_held, labels, frames.people_held);
  }
  for (const auto& [stage, count] : unconverged_) {
    exposition.counter(solves_unconverged, {labels[0], {"stage", std::string(stage)}}, count);
  }

  for (const auto& [name, output] : outputs_) {
    const Exposition::Labels of_output{labels[0], {"output", name}};
    exposition.histogram(output_latency, of_output, output.latency);
    exposition.counter(output_errors, of_output, output.errors);
    exposition.counter(output_dropped, of_output, output.dropped);
  }
}

}  // namespace cutwater::daemon
