#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "cpu/cut/max_flow.hpp"
#include "cpu/engine/context.hpp"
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

Figure time_stage(const std::string& name) {
  constexpr int timed_frames = 150;
  std::vector<Frame> frames =
      test::footage_frames({test::sample_footage(), {640, 360}, 30, learned_frames, timed_frames});
  BufferPool pool;
  const auto step = cpu::make_step(Graphcut{});
  Clock::time_point started;
  for (int index = 0; index < std::ssize(frames); ++index) {
    if (index == learned_frames) started = Clock::now();
    Frame frame = std::move(frames[index]);
    cpu::Context context(pool, frame);
    step->run(frame, context);
  }
  return {name, timed_frames / to_seconds(Clock::now() - started), "frames/s", {}, Better::higher};
}

}  // namespace

void run_cpu_cut(const Options& options, Report& report) {
  const auto add = [&](const std::string& name, Figure (*measure)(const std::string&)) {
    if (options.selects(name)) report.add(measure(name));
  };
  add("cut at 1080p, graph building included", time_solver);
  add("graphcut at 640x360 on one core", time_stage);
}

}  // namespace cutwater::bench
