#include "bench/load/figures.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

namespace cutwater::bench {
namespace {

void report_frames(const Plan& plan, const DaemonTrial& trial, Report& report) {
  for (const auto& [decoder, count] : trial.last.by("cutwater_camera_info", "decoder")) {
    report.add({"cameras decoded by " + decoder, count, ""});
  }
  const Scrape& growth = trial.growth;
  report.add({"frames processed",
              growth.total("cutwater_frames_processed_total"),
              "",
              {"due in the window", plan.cameras * Cameras::frame_rate * trial.window.seconds},
              Better::higher});
  report.add({"frames dropped", growth.total("cutwater_frames_dropped_total"), ""});
  for (const auto& [reason, count] : growth.by("cutwater_frames_dropped_total", "reason")) {
    if (count > 0) report.add({"frames dropped as " + reason, count, ""});
  }
  if (!plan.outputs.empty()) {
    report.add({"frames dropped by outputs", growth.total("cutwater_output_dropped_total"), ""});
  }
  if (trial.recorded_bytes > 0) {
    report.add({"recorded per camera",
                8e-6 * trial.recorded_bytes / trial.window.seconds / plan.cameras, "Mbit/s"});
  }
  report.add({"reconnects", growth.total("cutwater_camera_reconnects_total"), ""});
}

void report_times(const Scrape& growth, Report& report) {
  const std::string latency = "cutwater_frame_latency_seconds";
  report.add({"frame latency, mean",
              1e3 * growth.total(latency + "_sum") / growth.total(latency + "_count"), "ms"});
  report.add({"frame latency, p99", 1e3 * growth.quantile(latency, 0.99), "ms"});
  for (const double bound : {0.005, 0.02}) {
    report.add({fmt::format("frames within {:g} ms", 1e3 * bound),
                100 * growth.share_within(latency, bound), "%"});
  }
  const std::string sending = "cutwater_output_latency_seconds";
  for (const auto& [output, count] : growth.by(sending + "_count", "output")) {
    if (count == 0) continue;
    const Scrape own = growth.where("output", output);
    report.add({output + " output latency, p99", 1e3 * own.quantile(sending, 0.99), "ms"});
    report.add({output + " output within 30 ms", 100 * own.share_within(sending, 0.03), "%"});
  }
  const auto counts = growth.by("cutwater_stage_duration_seconds_count", "stage");
  for (const auto& [stage, sum] : growth.by("cutwater_stage_duration_seconds_sum", "stage")) {
    if (counts.at(stage) > 0) report.add({stage + ", mean", 1e3 * sum / counts.at(stage), "ms"});
  }
}

void report_startup(const DaemonTrial& trial, Report& report) {
  report.add({"start, to all cameras up", trial.first_start.all_up, "s"});
  if (trial.checked_seconds) {
    report.add({"start, to all scenes checked", *trial.checked_seconds, "s"});
  }
  if (!trial.restart) return;
  report.add({"restart, to all cameras up", trial.restart->all_up, "s"});
  const std::vector<double>& waits = trial.restart->untrusted_for;
  if (waits.empty()) return;
  report.add({"restart, from up to a trusted mask, median", waits[waits.size() / 2], "s"});
  report.add({"restart, from up to a trusted mask, worst", waits.back(), "s"});
}

double latency_ms(const Window& window, double share) {
  std::vector<double> sorted = window.tally.latencies;
  std::ranges::sort(sorted);
  return 1e3 * sorted[static_cast<std::size_t>(share * (sorted.size() - 1))];
}

}  // namespace

void report_metrics(const Plan& plan, const DaemonTrial& trial, Report& report) {
  report_frames(plan, trial, report);
  // A camera whose packets are only copied is not decoded, and so has no times.
  if (trial.growth.total("cutwater_frames_processed_total") > 0) report_times(trial.growth, report);
}

void report_outside(const Plan& plan, const DaemonTrial& trial, const std::optional<Window>& ffmpeg,
                    Report& report) {
  const auto compare = [&](std::string name, std::string unit, Better better,
                           const std::function<double(const Window&)>& figure) {
    report.add({std::move(name), figure(trial.window), std::move(unit),
                ffmpeg ? Peer{ffmpeg->name, figure(*ffmpeg)} : Peer{}, better});
  };
  compare("cores", "", Better::lower, [](const Window& window) { return window.cores; });
  if (trial.window.at_end.detector_seconds > 0) {
    report.add({"cores of the person detector", trial.window.detector_cores, ""});
  }
  compare("threads", "", Better::lower, [](const Window& window) { return window.at_end.threads; });
  compare("host memory per camera", "MiB", Better::lower,
          [&](const Window& window) { return window.at_end.resident_mib / plan.cameras; });
  if (trial.gpu_mib) {
    report.add({"GPU memory per camera", *trial.gpu_mib / plan.cameras, "MiB"});
  }
  report_startup(trial, report);
  report.add({"stop", trial.stop_seconds, "s"});
  report.add({"cores of this load generator", trial.window.own_cores, ""});
  if (plan.copy_peer && ffmpeg) {
    const auto [compared, different] = trial.window.packets.compare_with(ffmpeg->packets);
    report.add({"video packets compared with ffmpeg's", compared, ""});
    report.add({"video packets that differ", different, ""});
  }
  if (trial.hls) {
    report.add({"HLS segments missed", static_cast<double>(trial.hls->missed), ""});
    report.add({"HLS, longest wait for a segment", trial.hls->longest_gap, "s"});
    report.add({"/metrics answered in", 1e3 * trial.scrape_seconds, "ms"});
  }
  if (!plan.viewers) return;

  report.add({"threads before the viewers came", trial.unwatched_threads, ""});
  compare("slowest viewer", "fps", Better::higher, [](const Window& window) {
    return std::ranges::min(window.tally.frames) / window.seconds;
  });
  if (trial.window.tally.latencies.empty() || (ffmpeg && ffmpeg->tally.latencies.empty())) {
    report.skip("no latency from camera to viewer: no frame came with a legible bar code");
    return;
  }
  compare("camera to viewer, median", "ms", Better::lower,
          [](const Window& window) { return latency_ms(window, 0.5); });
  compare("camera to viewer, p99", "ms", Better::lower,
          [](const Window& window) { return latency_ms(window, 0.99); });
}

}  // namespace cutwater::bench
