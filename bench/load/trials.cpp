#include "bench/load/trials.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <list>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "tests/support/port.hpp"

namespace cutwater::bench {
namespace {

using namespace std::chrono_literals;

std::string config_for(const Plan& plan, const Cameras& cameras, int http_port, int rtsp_port) {
  std::string config = fmt::format(
      "state_dir: state\ndevice: {}\nhttp: {{listen: 127.0.0.1:{}}}\nrtsp: {{listen: "
      "127.0.0.1:{}}}\ncameras:\n",
      plan.device, http_port, rtsp_port);
  const auto add_list = [&](std::string_view key, const std::vector<std::string>& items) {
    if (!items.empty())
      config += fmt::format("    {}:\n      - {}\n", key, fmt::join(items, "\n      - "));
  };
  for (int camera = 0; camera < plan.cameras; ++camera) {
    config += fmt::format("  c{}:\n    source: {}\n    decoder: {}\n", camera, cameras.url(camera),
                          plan.decoder);
    add_list("stages", plan.stages);
    add_list("outputs", plan.outputs);
    if (plan.zone) {
      config += "    zones: {yard: {polygon: [[0.2, 0.2], [0.9, 0.3], [0.9, 1], [0.2, 1]]}}\n";
    }
  }
  return config;
}

void settle(const Plan& plan, const std::optional<Viewers>& audience) {
  if (audience && !test::wait_until([&] { return audience->is_watching(); })) {
    throw Error("a viewer gets no frames");
  }
  std::this_thread::sleep_for(from_seconds(plan.settle_seconds));
}

Window measure(const Plan& plan, const std::vector<pid_t>& processes,
               std::optional<Viewers>& audience) {
  const Usage before = Usage::of(processes);
  const Usage own_before = Usage::of({getpid()});
  const Clock::time_point start = Clock::now();
  if (audience) audience->take();
  std::this_thread::sleep_for(from_seconds(plan.window_seconds));
  Window window{.seconds = to_seconds(Clock::now() - start),
                .tally = audience ? audience->take() : Viewers::Tally{}};
  window.at_end = Usage::of(processes);
  window.cores = (window.at_end.cpu_seconds - before.cpu_seconds) / window.seconds;
  window.detector_cores =
      (window.at_end.detector_seconds - before.detector_seconds) / window.seconds;
  window.own_cores = (Usage::of({getpid()}).cpu_seconds - own_before.cpu_seconds) / window.seconds;
  return window;
}

bool redacts(const Plan& plan) {
  const auto has_redact = [](const std::string& item) { return item.find("redact") != item.npos; };
  return std::ranges::any_of(plan.stages, has_redact) ||
         std::ranges::any_of(plan.outputs, has_redact);
}

/// Until a camera has learned its scene and had it checked for people, redaction covers the whole
/// picture, which is far easier to encode. The daemon saves the scene at that moment.
void wait_for_scenes(const Plan& plan, const std::filesystem::path& state_dir) {
  const auto all_saved = [&] {
    std::error_code missing;
    const std::filesystem::directory_iterator scenes(state_dir / "scenes", missing);
    return std::ranges::distance(scenes) >= plan.cameras;
  };
  if (!test::wait_until(all_saved, 5min)) throw Error("a camera never saved its scene");
}

void stop(test::Subprocess& daemon) {
  daemon.signal(SIGTERM);
  if (daemon.wait() != 0) throw Error("the daemon did not stop cleanly:\n" + daemon.errors());
}

double bytes_under(const std::filesystem::path& folder) {
  double bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".mp4") bytes += static_cast<double>(entry.file_size());
  }
  return bytes;
}

Window relay(const Plan& plan, const Cameras& cameras, const std::string& hwaccel) {
  std::list<test::Subprocess> relays;
  std::vector<pid_t> processes;
  std::vector<std::string> urls;
  for (int camera = 0; camera < plan.cameras; ++camera) {
    urls.push_back(fmt::format("rtmp://127.0.0.1:{}/live/c", test::free_port()));
    // clang-format off
    relays.emplace_back(test::Command{
        "ffmpeg", "-v", "error", "-fflags", "nobuffer", "-flags", "low_delay", "-probesize", "32",
        "-analyzeduration", "0", "-hwaccel", hwaccel,
        "-rtsp_transport", "tcp", "-i", cameras.url(camera),
        "-fps_mode", "passthrough", "-c:v", "libx264", "-preset", "ultrafast",
        "-tune", "zerolatency", "-g", "60", "-flush_packets", "1", "-tcp_nodelay", "1",
        "-f", "flv", "-listen", "1", urls.back()});
    // clang-format on
    processes.push_back(relays.back().pid());
  }
  std::optional<Viewers> audience(std::in_place, urls, cameras);
  settle(plan, audience);
  Window window = measure(plan, processes, audience);
  window.name = "ffmpeg -hwaccel " + hwaccel;
  return window;
}

}  // namespace

DaemonTrial try_daemon(const Plan& plan, const Cameras& cameras) {
  const int http_port = test::free_port();
  const int rtsp_port = test::free_port();
  const test::TempFolder folder;
  const auto config = folder.write("load.yaml", config_for(plan, cameras, http_port, rtsp_port));
  const std::optional<double> gpu_before = gpu_mib_in_use();

  const test::Command command{plan.program, "run", "--config", config};
  std::optional<test::Subprocess> daemon(std::in_place, command);
  const Clock::time_point started = Clock::now();
  DaemonTrial trial{.first_start = await_startup(plan, *daemon, http_port)};
  if (!trial.first_start.untrusted_for.empty() && redacts(plan)) {
    wait_for_scenes(plan, folder / "state");
    trial.checked_seconds = to_seconds(Clock::now() - started);
  }
  if (plan.restart) {
    stop(*daemon);
    trial.restart = await_startup(plan, daemon.emplace(command), http_port);
  }
  trial.unwatched_threads = Usage::of({daemon->pid()}).threads;
  std::optional<Viewers> audience;
  if (plan.viewers) {
    std::vector<std::string> urls(plan.cameras);
    for (int camera = 0; camera < plan.cameras; ++camera) {
      urls[camera] = fmt::format("rtsp://127.0.0.1:{}/c{}", rtsp_port, camera);
    }
    audience.emplace(urls, cameras);
  }
  HlsViewers hls(plan.hls_viewers, http_port, "c0");
  if (!test::wait_until([&] { return hls.all_play(); }))
    throw Error("an HLS viewer gets no segment");
  settle(plan, audience);

  const Scrape first = Scrape::fetch(http_port);
  hls.take();
  const double bytes_before = bytes_under(folder.path());
  trial.window = measure(plan, {daemon->pid()}, audience);
  trial.recorded_bytes = bytes_under(folder.path()) - bytes_before;
  if (plan.hls_viewers > 0) trial.hls = hls.take();
  const Clock::time_point asked = Clock::now();
  trial.last = Scrape::fetch(http_port);
  trial.scrape_seconds = to_seconds(Clock::now() - asked);
  trial.growth = trial.last - first;
  trial.log = daemon->errors();
  if (const auto gpu = gpu_mib_in_use(); gpu && gpu_before) trial.gpu_mib = *gpu - *gpu_before;

  const Clock::time_point signalled = Clock::now();
  stop(*daemon);
  trial.stop_seconds = to_seconds(Clock::now() - signalled);
  if (plan.copy_peer) trial.window.packets = {folder.path(), "c0_"};
  return trial;
}

Window try_ffmpeg(const Plan& plan, const Cameras& cameras) {
  Window software = relay(plan, cameras, "none");
  if (!gpu_mib_in_use()) return software;
  Window nvdec;
  try {
    nvdec = relay(plan, cameras, "cuda");
  } catch (const Error& error) {
    fmt::print(stderr, "ffmpeg could not relay the cameras on NVDEC: {}\n", error.what());
    return software;
  }
  // Keeping up comes first, to the nearest frame a second, and then the fewer cores.
  const auto merit = [](const Window& window) {
    return std::pair(std::lround(std::ranges::min(window.tally.frames) / window.seconds),
                     -window.cores);
  };
  return merit(nvdec) > merit(software) ? nvdec : software;
}

Window try_ffmpeg_copy(const Plan& plan, const Cameras& cameras) {
  const test::TempFolder folder;
  std::list<test::Subprocess> recorders;
  std::vector<pid_t> processes;
  for (int camera = 0; camera < plan.cameras; ++camera) {
    // clang-format off
    recorders.emplace_back(test::Command{
        "ffmpeg", "-v", "error", "-rtsp_transport", "tcp", "-i", cameras.url(camera), "-c", "copy",
        "-movflags", "empty_moov+frag_keyframe", folder / fmt::format("{}.mp4", camera)});
    // clang-format on
    processes.push_back(recorders.back().pid());
  }
  const auto all_record = [&] {
    return std::ranges::distance(std::filesystem::directory_iterator(folder.path())) ==
           plan.cameras;
  };
  if (!test::wait_until(all_record)) throw Error("a camera is not recorded");
  std::optional<Viewers> nobody;
  settle(plan, nobody);
  Window window = measure(plan, processes, nobody);
  window.name = "ffmpeg -c copy";
  recorders.front().signal(SIGTERM);
  recorders.front().wait();
  window.packets = {folder.path(), "0."};
  return window;
}

}  // namespace cutwater::bench
