#include "bench/gpu/cut_rig.hpp"

#include <algorithm>

#include "gpu/runtime/check.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::bench {
namespace {

constexpr int fps = 25;

gpu::Program::Pass& cut_pass(gpu::Program& program) {
  return *std::ranges::find_if(program.passes,
                               [](const auto& pass) { return pass.cut.has_value(); });
}

}  // namespace

CutRig::CutRig(int device, const Graphcut& settings, int cameras)
    : pool_(gpu::device_allocator(device)),
      pinned_pool_(gpu::pinned_allocator(device)),
      stream_(device) {
  for (int i = 0; i < cameras; ++i) steps_.push_back(gpu::make_step(settings));
}

Picture CutRig::upload(const Picture& host) {
  Picture picture = gpu::copy_picture(host, pool_, Memory::device, stream_.get());
  stream_.synchronize();
  return picture;
}

CutRig::Times CutRig::run(std::span<const Picture> pictures) {
  programs_.assign(steps_.size(), {.stage = "model"});
  const Timing timing{.time = from_seconds(1.0 * frames_run_++ / fps), .frame_rate = {fps, 1}};
  std::vector<gpu::Program*> unfinished;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    Frame frame{.picture = pictures[i], .timing = timing};
    gpu::Context context(programs_[i], pool_, pinned_pool_, stream_.get());
    steps_[i]->run(frame, context);
    cut_pass(programs_[i]).stage = "cut";
    unfinished.push_back(&programs_[i]);
  }

  timer_.clear();
  timer_.mark();
  gpu::CudaEvent start(stream_.device()), end(stream_.device());
  start.record(stream_);
  while (!unfinished.empty()) {
    executor_.run(unfinished, timer_);
    std::erase_if(unfinished, [](gpu::Program* program) { return program->passes_left() == 0; });
  }
  end.record(stream_);
  end.synchronize();
  timer_.finish();

  Times times;
  for (const auto& [stage, duration] : programs_.front().times) {
    if (stage == "model") times.model += to_seconds(duration) * 1e3;
  }
  times.cut = to_seconds(end.since(start)) * 1e3 - times.model;
  return times;
}

CutRig::Solved CutRig::download(std::size_t camera) {
  const auto to_host = [&]<class T>(Grid<T> device) {
    auto host = test::host_grid<T>(device.size());
    gpu::check(cudaMemcpy(host.data, device.data, grid_bytes<T>(device.size()), cudaMemcpyDefault),
               "download a graph");
    return host;
  };
  const gpu::CutTask& task = *cut_pass(programs_.at(camera)).cut;
  return {{to_host(task.graph.bias), to_host(task.graph.right), to_host(task.graph.down)},
          to_host(task.mask)};
}

}  // namespace cutwater::bench
