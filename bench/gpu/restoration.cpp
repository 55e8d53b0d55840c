#include <algorithm>
#include <future>
#include <random>

#include <fmt/core.h>

#include "bench/gpu/timing.hpp"
#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "gpu/engine/context.hpp"
#include "gpu/engine/executor.hpp"
#include "gpu/runtime/memory.hpp"
#include "pipeline/step_chain.hpp"
#include "tests/cuts/footage.hpp"

namespace cutwater::bench {
namespace {

constexpr int frame_count = 8;
constexpr auto planes = {&Picture::y, &Picture::cb, &Picture::cr};

using Pictures = std::vector<Picture>;

/// Footage side by side at its own size, so that 1080p has as much detail as it has. Frame i moves
/// `i * pan` pixels, and gets Gaussian noise of `sigma`.
Pictures tiled(const std::vector<Frame>& footage, BufferPool& pool, int pan, double sigma = 0) {
  std::mt19937 random(1);
  std::normal_distribution<float> noise;
  Pictures clip;
  for (const Frame& frame : footage) {
    const int shift = pan * static_cast<int>(clip.size());
    const Picture& picture = clip.emplace_back(frame.picture.blank_like(pool, full_hd));
    for (const auto member : planes) {
      const Plane from = frame.picture.*member;
      const Plane to = picture.*member;
      for (int y = 0; y < to.height; ++y) {
        for (int x = 0; x < to.width; ++x) {
          const int sample = from.at((x + shift) % from.width, (y + shift) % from.height);
          const int added = sigma > 0 ? std::lround(sigma * noise(random)) : 0;
          to.at(x, y) = clamp(sample + added, 0, 255);
        }
      }
    }
  }
  return clip;
}

/// What a solve's passes read and write, in floats for each of its unknowns.
struct Traffic {
  double unknowns, fixed, each_iteration;

  double bytes(double iterations) const {
    return sizeof(float) * unknowns * (fixed + each_iteration * iterations);
  }
};

struct SolverCase {
  std::string name;
  std::string stage;
  Pictures clip;
  Traffic traffic;
};

std::vector<SolverCase> restoration_cases(BufferPool& pool) {
  const auto footage =
      test::footage_frames({test::sample_footage(), {768, 576}, 10, 0, frame_count});
  const Pictures steady = tiled(footage, pool, 0);
  const Pictures jumping = tiled(footage, pool, 70);
  const Pictures noisy = tiled(footage, pool, 0, 15);
  const double luma = full_hd.area();

  std::vector<SolverCase> cases{
      {"diffuse", "diffuse", noisy, {1.5 * luma, 22.5, 0}},
      {"diffuse, luma only", "diffuse: {planes: luma}", noisy, {luma, 22.5, 0}},
      {"diffuse, implicit", "diffuse: {integrator: implicit}", noisy, {1.5 * luma, 26.5, 16}}};

  const auto add_inpaint = [&](Size hole, const std::string& remark, const Pictures& clip) {
    const Box box = Viewport{full_hd}.to_source(101, 51, 101 + hole.width, 51 + hole.height);
    cases.push_back(
        {fmt::format("inpaint {}x{}{}", hole.width, hole.height, remark),
         fmt::format("inpaint: {{polygons: [[[{0}, {1}], [{2}, {1}], [{2}, {3}], [{0}, {3}]]]}}",
                     box.x0, box.y0, box.x1, box.y1),
         clip,
         {1.5 * hole.area(), 25, 28}});
  };
  add_inpaint({400, 100}, ", steady scene", steady);
  for (const Size hole : {Size{100, 25}, {400, 100}, {800, 200}, {1600, 800}}) {
    add_inpaint(hole, "", jumping);
  }

  const auto add_deblur = [&](const std::string& name, const std::string& kernel) {
    Pictures blurred = steady;
    const Stages blur = stages_from(fmt::format("[convolve: {{kernel: {}}}]", kernel));
    for (Picture& picture : blurred) picture = on_cpu(blur, picture);
    cases.push_back({"deblur " + name,
                     fmt::format("deblur: {{kernel: {}}}", kernel),
                     blurred,
                     {luma, 8.5, 11}});
  };
  add_deblur("5x5 disc", "[[0,1,1,1,0], [1,1,1,1,1], [1,1,1,1,1], [1,1,1,1,1], [0,1,1,1,0]]");
  add_deblur("7x3 lopsided", "[[0,0,0,0,0,0,0], [0,0,0,4,3,1,0], [0,0,0,0,1,2,2]]");
  return cases;
}

void require_within_one(const Picture& actual, const Picture& expected) {
  for (const auto member : planes) {
    const Plane a = actual.*member;
    const Plane b = expected.*member;
    for (int y = 0; y < a.height; ++y) {
      const auto close = [](int one, int other) { return std::abs(one - other) <= 1; };
      if (!std::equal(a.row(y), a.row(y) + a.width, b.row(y), close)) {
        throw Error(fmt::format("row {} is more than 1 from the CPU's", y));
      }
    }
  }
}

/// Runs stages that keep state and report back, through the daemon's steps and executor. One thread
/// uses it.
class SolverRig {
 public:
  struct Measured {
    double microseconds;  ///< For one frame.
    double iterations;    ///< The mean.
    Picture first;        ///< What became of the clip's first frame, on the host.
  };

  explicit SolverRig(int device)
      : pool_(gpu::device_allocator(device)),
        pinned_(gpu::pinned_allocator(device)),
        stream_(device) {}

  /// Each camera plays the clip from a frame of its own on, and their frames share launches.
  Measured time(const Stages& stages, const Pictures& clip, int cameras) {
    const int rounds = std::max(frame_count / cameras, 2);
    const auto shared = std::make_shared<const Stages>(stages);
    std::vector<StepChain<gpu::Context>> chains(cameras);
    std::vector<Frame> frames(rounds * cameras);
    std::vector<gpu::Program> programs(frames.size());
    std::vector<gpu::Program*> all;
    for (int i = 0; i < std::ssize(frames); ++i) {
      const Picture& picture = clip[(i / cameras + i % cameras) % clip.size()];
      frames[i].picture = gpu::copy_picture(picture, pool_, Memory::device, stream_.get());
      programs[i].buffers = {frames[i].picture.y.owner, frames[i].picture.cb.owner,
                             frames[i].picture.cr.owner};
      gpu::Context context(programs[i], pool_, pinned_, stream_.get());
      const auto make = [](const auto& settings) { return gpu::make_step(settings); };
      for (const auto& [name, step, reach] : chains[i % cameras].follow(shared, make)) {
        programs[i].stage = name;
        step->run(frames[i], context);
      }
      all.push_back(&programs[i]);
    }

    const double microseconds = time_programs(all, cameras);
    double iterations = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
      for (const auto& use : programs[i].when_done) use(frames[i]);
      for (const Solve& solve : frames[i].solves) {
        if (!solve.converged) throw Error("a solve did not converge");
        iterations += solve.iterations;
      }
    }
    const Picture first =
        gpu::copy_picture(frames[0].picture, pinned_, Memory::host, stream_.get());
    stream_.synchronize();
    return {microseconds / frames.size(), iterations / frames.size(), first};
  }

  /// Microseconds for a kernel that only copies to read and write this much in all.
  double time_copy(double bytes) {
    constexpr std::size_t most = 256 << 20;
    const Buffer from = pool_.acquire(most);
    const Buffer to = pool_.acquire(most);
    return gpu_microseconds(stream_, [&] {
      for (auto left = static_cast<std::size_t>(bytes / 32) * 16; left > 0;) {
        const std::size_t part = std::min(left, most);
        queue_plain_copy(from.get(), to.get(), part, stream_);
        left -= part;
      }
    });
  }

 private:
  double time_programs(std::span<gpu::Program* const> programs, std::size_t batch) {
    gpu::Executor executor(stream_);
    const gpu::Stream aside(
        stream_.device());  // For the timer's events, which a copy does not have either.
    gpu::StageTimer timer(aside);
    return gpu_microseconds(stream_, [&] {
      for (gpu::Program* program : programs) program->next_pass = 0;
      timer.clear();
      timer.mark();
      for (std::size_t i = 0; i < programs.size(); i += batch) {
        executor.run(programs.subspan(i, batch), timer);
      }
    });
  }

  BufferPool pool_, pinned_;
  gpu::Stream stream_;
};

}  // namespace

void run_restoration(const Options& options, Report& report) {
  constexpr const char* unit = "us/frame";
  SolverRig rig(options.device);
  BufferPool host_pool;
  report.add({"plain copy of a frame", rig.time_copy(2 * 1.5 * full_hd.area()), unit});

  std::vector<std::future<void>> checks;
  for (const SolverCase& one : restoration_cases(host_pool)) {
    if (!options.selects(one.name)) continue;
    const Stages stages = stages_from("[" + one.stage + "]");
    const auto alone = rig.time(stages, one.clip, 1);
    const auto batched = rig.time(stages, one.clip, frame_count);
    const Peer copy{"copying its bytes", rig.time_copy(one.traffic.bytes(alone.iterations))};
    report.add({one.name, alone.microseconds, unit, copy});
    report.add({one.name + ", in a batch", batched.microseconds, unit, copy});
    if (alone.iterations > 0) report.add({one.name + ", iterations", alone.iterations, ""});

    checks.push_back(std::async(std::launch::async, [=, input = one.clip[0]] {
      const Picture expected = on_cpu(stages, input);
      require_within_one(alone.first, expected);
      require_within_one(batched.first, expected);
    }));
  }
  for (auto& check : checks) check.get();
}

}  // namespace cutwater::bench
