#include <ctime>

#include <fmt/core.h>

#include "bench/peers/mog2.hpp"
#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "cpu/cut/max_flow.hpp"
#include "cpu/engine/context.hpp"
#include "stages/privacy/redact.hpp"
#include "tests/cuts/footage.hpp"
#include "tests/cuts/libmaxflow.hpp"

namespace cutwater::bench {
namespace {

/// Frames that only teach the model.
constexpr int learned_frames = 50;

Figure time_solver(const std::string& name) {
  const auto graphs =
      test::footage_graphs({test::sample_footage(), full_hd, 30, learned_frames, 8});
  const OwnedPlane mask = test::host_grid<std::uint8_t>(full_hd);
  Clock::duration ours{}, peers{};
  for (const test::OwnedCutGraph& graph : graphs) {
    const auto started = Clock::now();
    cpu::minimum_cut(graph, mask);
    ours += Clock::now() - started;
    const test::PeerCut peer = test::libmaxflow_cut(graph);
    peers += peer.building + peer.solving;
    require_same({.y = mask}, {.y = peer.mask});
  }
  const auto mean = [&](Clock::duration total) { return to_seconds(total) * 1e3 / graphs.size(); };
  return {name, mean(ours), "ms", {"libmaxflow", mean(peers)}};
}

void time_stages(const std::string& name, const test::Excerpt& excerpt, Report& report) {
  const std::vector<Frame> frames = test::footage_frames(excerpt);
  BufferPool pool;
  // As under default redaction, but for the detector, which is not on the frames' path.
  const auto graphcut = cpu::make_step(Graphcut{.guards_scene = true});
  const auto redact = cpu::make_step(Redact{.find_people = false});
  std::clock_t in_graphcut = 0, in_redact = 0;
  for (int index = 0; index < std::ssize(frames); ++index) {
    if (index == excerpt.first) in_graphcut = in_redact = 0;
    Frame frame = frames[index];
    cpu::Context context(pool, frame);
    const std::clock_t started = std::clock();
    graphcut->run(frame, context);
    const std::clock_t masked = std::clock();
    redact->run(frame, context);
    in_graphcut += masked - started;
    in_redact += std::clock() - masked;
  }
  const auto mean = [&](std::clock_t total) {
    return 1e3 * total / CLOCKS_PER_SEC / excerpt.count;
  };
  report.add({name + ", graphcut", mean(in_graphcut), "ms", time_mog2(frames, excerpt.first)});
  report.add({name + ", redact", mean(in_redact), "ms"});
}

}  // namespace

void run_cpu(const Options& options, Report& report) {
  const std::string solver = "cut at 1080p, graph building included";
  if (options.selects(solver)) report.add(time_solver(solver));
  std::vector videos = options.footage;
  videos.insert(videos.begin(), test::sample_footage());
  for (const std::filesystem::path& video : videos) {
    for (const Size size : {Size{640, 360}, full_hd}) {
      const auto name = fmt::format("{} at {}x{}", video.stem().string(), size.width, size.height);
      if (options.selects(name)) time_stages(name, {video, size, 30, learned_frames, 150}, report);
    }
  }
}

}  // namespace cutwater::bench
