#include "cpu/processor.hpp"

#include <algorithm>
#include <cstring>
#include <exception>

#include "core/base/cores.hpp"
#include "core/base/error.hpp"
#include "core/picture/picture.hpp"
#include "cpu/engine/context.hpp"
#include "pipeline/step_chain.hpp"
#include "pipeline/workers.hpp"

namespace cutwater::cpu {
namespace {

/// A live camera would otherwise stall for minutes on a large kernel, and its worker would be
/// reported as stuck.
constexpr std::chrono::seconds live_frame_limit{5};

struct CpuChannelState final : ChannelState {
  explicit CpuChannelState(bool is_live) : live(is_live) {}

  const bool live;
  StepChain<Context> steps;
  OwnedPlane neutral;
};

/// Steps may rely on `row_alignment`, which a decoder's own planes need not have.
void align_rows(OwnedPlane& plane, BufferPool& pool) {
  const auto address = reinterpret_cast<std::uintptr_t>(plane.data);
  if (address % row_alignment == 0 && plane.stride % row_alignment == 0) return;
  OwnedPlane aligned = pool.grid<std::uint8_t>(plane.size());
  for (int y = 0; y < plane.height; ++y) std::memcpy(aligned.row(y), plane.row(y), plane.width);
  plane = std::move(aligned);
}

class CpuProcessor final : public Processor {
 public:
  CpuProcessor() {
    for (int left = usable_cores(); left > 0; --left) {
      workers_.start("cpu-worker", [this] {
        for (Scheduler::Job& job : scheduler_.take({.frames = 1})) process(std::move(job));
        return false;
      });
    }
  }

  std::string name() const override { return "cpu"; }
  std::optional<int> cuda_device() const override { return std::nullopt; }
  Allocator host_allocator() const override { return allocate_host; }
  Duration busy_for() const override { return workers_.busy_for(); }
  std::optional<std::string> fatal_error() const override { return std::nullopt; }

  std::unique_ptr<Channel> open(const Stages& stages, WhenFull when_full,
                                ResultSink& sink) override {
    return scheduler_.open(std::make_unique<CpuChannelState>(when_full == WhenFull::drop_oldest),
                           stages, when_full, sink);
  }

 private:
  void process(Scheduler::Job job) {
    auto& camera = static_cast<CpuChannelState&>(job.state());
    Result result;
    try {
      run_stages(job, camera);
      result = result_of(job, camera);
    } catch (const std::exception& error) {
      // A step that refuses its settings has valid state, and must refuse them again next time.
      if (dynamic_cast<const UsageError*>(&error) == nullptr) camera.steps.reset();
      scheduler_.fail(std::move(job), error.what());
      return;
    }
    scheduler_.finish(std::move(job), result);
  }

  void run_stages(Scheduler::Job& job, CpuChannelState& camera) {
    Picture& picture = job.frame.picture;
    for (OwnedPlane* plane : {&picture.y, &picture.cb, &picture.cr}) align_rows(*plane, pool_);

    Context context(pool_, job.frame,
                    camera.live ? Clock::now() + live_frame_limit : Clock::time_point::max());
    context.set_services(job.sink().services());
    const auto make = [](const auto& settings) { return make_step(settings); };
    for (const auto& link : camera.steps.follow(job.stages, make)) {
      const auto start = Clock::now();
      link.run(job.frame, context);
      job.sink().on_stage_time(link.name, Clock::now() - start);
    }
  }

  static Result result_of(const Scheduler::Job& job, CpuChannelState& camera) {
    const Frame& frame = job.frame;
    Result result{.timing = frame.timing,
                  .findings = frame.findings,
                  .solves = frame.solves,
                  .components = frame.components};
    if (job.wanted.frame) result.frame = frame;
    if (job.wanted(View::picture, Memory::host)) {
      result.pictures(View::picture, Memory::host) = frame.picture;
    }
    if (frame.mask && job.wanted(View::mask, Memory::host)) {
      if (camera.neutral.size() != frame.picture.cb.size()) {
        camera.neutral = neutral_chroma_plane(frame.picture.size());
      }
      result.pictures(View::mask, Memory::host) =
          mask_view(frame.mask->plane, camera.neutral, frame.picture, Memory::host);
    }
    return result;
  }

  BufferPool pool_;
  Scheduler scheduler_;
  Workers workers_{scheduler_};
};

}  // namespace

std::unique_ptr<Processor> make_processor() { return std::make_unique<CpuProcessor>(); }

}  // namespace cutwater::cpu
