#include "bench/gpu/rig.hpp"

#include <algorithm>
#include <future>

#include "bench/gpu/timing.hpp"
#include "gpu/engine/context.hpp"
#include "gpu/engine/executor.hpp"
#include "gpu/runtime/memory.hpp"
#include "pipeline/step_chain.hpp"

namespace cutwater::bench {
namespace {

/// More rows than any kernel reaches, with one to spare for reading past the sides.
constexpr int margin = 18;
constexpr int tall_height = Rig::frames * full_hd.height;
constexpr Size tall_with_margins{full_hd.width, tall_height + 2 * margin};

Picture frame_of(const Picture& tall, int index) {
  return rows_of(tall, index * full_hd.height, full_hd.height);
}

}  // namespace

Rig::Rig(int device) : pool_(gpu::device_allocator(device)), stream_(device) {
  const Picture noise = noise_picture(host_pool_, tall_with_margins, 1);
  on_host_ = rows_of(noise, margin, tall_height);
  on_device_ =
      rows_of(gpu::copy_picture(noise, pool_, Memory::device, stream_.get()), margin, tall_height);
  stream_.synchronize();
}

OwnedPlane Rig::new_tall_plane() {
  OwnedPlane plane = pool_.grid<std::uint8_t>(tall_with_margins);
  plane.data = plane.row(margin);
  plane.height = tall_height;
  return plane;
}

FrameTimes Rig::time(const Stages& stages) {
  StepChain<gpu::Context> chain;
  const auto& steps = chain.follow(std::make_shared<const Stages>(stages),
                                   [](const auto& settings) { return gpu::make_step(settings); });
  std::vector<Frame> outputs(frames);
  std::vector<gpu::Program> programs(frames);
  std::vector<gpu::Program*> batch;
  for (int i = 0; i < frames; ++i) {
    outputs[i].picture = frame_of(on_device_, i);
    gpu::Context context(programs[i], pool_, host_pool_, stream_.get());
    for (const auto& [name, step, reach] : steps) {
      programs[i].stage = name;
      step->run(outputs[i], context);
    }
    batch.push_back(&programs[i]);
  }

  gpu::Executor executor(stream_);
  // Its events go elsewhere: each takes microseconds of a stream's time, and the peers record none.
  const gpu::Stream aside(stream_.device());
  gpu::StageTimer timer(aside);
  const auto in_batches_of = [&](int size) {
    const auto queue = [&] {
      for (gpu::Program& program : programs) program.next_pass = 0;
      timer.clear();
      timer.mark();
      for (int i = 0; i < frames; i += size) {
        executor.run(std::span(batch).subspan(i, size), timer);
      }
    };
    return gpu_microseconds(stream_, queue) / frames;
  };
  const double batched = in_batches_of(frames);
  check(stages, outputs);
  const double alone = in_batches_of(1);
  check(stages, outputs);
  return {batched, alone};
}

FrameTimes Rig::time_plain_copy() {
  const OwnedPlane target = new_tall_plane();
  const auto in_batches_of = [&](int size) {
    const auto queue = [&] {
      for (int y = 0; y < tall_height; y += size * full_hd.height) {
        queue_plain_copy(tall_luma().row(y), target.row(y), size * full_hd.area(), stream_);
      }
    };
    return gpu_microseconds(stream_, queue) / frames;
  };
  return {in_batches_of(frames), in_batches_of(1)};
}

/// The CPU would take minutes over everything, so it does a different strip of each frame. Between
/// them the strips cover every row.
void Rig::check(const Stages& stages, const std::vector<Frame>& outputs) {
  constexpr int strip = round_up(divide_up(full_hd.height, frames), 2);
  std::vector<std::future<void>> checks;
  for (int i = 0; i < frames; ++i) {
    const int top = i * strip % full_hd.height;
    const Picture actual = gpu::copy_picture(rows_of(outputs[i].picture, top, strip), host_pool_,
                                             Memory::host, stream_.get());
    stream_.synchronize();
    checks.push_back(std::async(std::launch::async, [&, i, top, actual] {
      const int first = std::max(top - margin, 0);
      const int end = std::min(top + strip + margin, full_hd.height);
      const Picture expected = on_cpu(stages, rows_of(frame_of(on_host_, i), first, end - first));
      require_same(actual, rows_of(expected, top - first, strip));
    }));
  }
  for (auto& one : checks) one.get();
}

}  // namespace cutwater::bench
