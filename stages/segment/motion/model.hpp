#pragma once

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <utility>

#include "stages/segment/graphcut.hpp"
#include "stages/segment/model.hpp"
#include "stages/segment/motion/changes.hpp"
#include "stages/segment/motion/pixels.hpp"
#include "stages/segment/motion/scene.hpp"

namespace cutwater {
namespace motion {

inline constexpr Duration default_absorb_after = std::chrono::seconds(90);

/// Cells have 2^shift pixels a side: the least that leaves fewer than twice 320x240 of them.
constexpr int cell_shift(Size size) {
  int shift = 0;
  while (shift < 4 && size.area() >> (2 * shift) >= 2 * 320 * 240) ++shift;
  return shift;
}

/// All that is learned of one view, in a back end's memory. Zeros stand for nothing yet.
struct Memory {
  Memory(const Viewport& view, bool full, StepContext& context)
      : viewport(view),
        full_range(full),
        shift(cell_shift(view.size)),
        size(tiles(view.size, 1 << shift, 1 << shift)),
        mean(context.new_state<Mean>(size)),
        spread(context.new_state<Spread>(size)),
        candidate(context.new_state<Candidate>(size)),
        warmup(context.new_state<WarmupSamples>(size)),
        votes(context.new_state<Votes>(tiles(size, Votes::tile_side, Votes::tile_side))),
        last_votes(context.new_state<Votes>(votes.size())),
        regions(context.new_state<Region>({Region::count, 1})),
        scene(context.new_state<Scene>({1, 1})),
        backdrop{context.new_state<std::uint8_t>(view.size),
                 context.new_state<std::uint8_t>(chroma_size(view.size)),
                 context.new_state<std::uint8_t>(chroma_size(view.size))} {}

  Viewport viewport;
  bool full_range;
  int shift;
  Size size;  ///< In cells.
  OwnedGrid<Mean> mean;
  OwnedGrid<Spread> spread;
  OwnedGrid<Candidate> candidate;
  OwnedGrid<WarmupSamples> warmup;
  OwnedGrid<Votes> votes, last_votes;
  OwnedGrid<Region> regions;
  OwnedGrid<Scene> scene;
  Picture backdrop;  ///< The background at full resolution.
};

}  // namespace motion

/// What differs from a fixed camera's learned background is foreground.
///
/// Each frame is shrunk to cells, surveyed for a scene change, compared with the background, cut at
/// full resolution, and then learned where the cut allows. Every decision is made in the back end's
/// memory, so nothing here waits for a result.
template <class Context>
class MotionModel final : public MaskModel<Context> {
 public:
  explicit MotionModel(const Graphcut& settings) { MotionModel::follow(settings); }

  bool follow(const Graphcut& settings) override {
    if (settings.model != Graphcut::Model::motion) return false;
    absorb_ms_ = static_cast<int>(std::min<std::int64_t>(
        milliseconds(settings.absorb_after.value_or(motion::default_absorb_after)),
        std::numeric_limits<int>::max()));
    keep_empty_scene_ = settings.keep_empty_scene;
    return true;
  }

  void segment(Segmentation<Context>& job, Frame& frame) override {
    const bool full_range = frame.picture.color.full_range;
    if (!memory_ || memory_->viewport != frame.viewport() || memory_->full_range != full_range) {
      memory_.emplace(frame.viewport(), full_range, job.context);
    } else {
      catch_up(job);
    }
    backdrop_has_chroma_ = keep_empty_scene_;
    switch (memory_->shift) {
      case 0:
        return segment_with<0>(job, frame);
      case 1:
        return segment_with<1>(job, frame);
      case 2:
        return segment_with<2>(job, frame);
      case 3:
        return segment_with<3>(job, frame);
      default:
        return segment_with<4>(job, frame);
    }
  }

 private:
  static std::int64_t milliseconds(Duration time) {
    return std::chrono::floor<std::chrono::milliseconds>(time).count();
  }

  /// Brings what is learned in line with settings that have changed since the last frame.
  void catch_up(Segmentation<Context>& job) {
    using namespace motion;
    const motion::Memory& memory = *memory_;
    if (keep_empty_scene_ && !backdrop_has_chroma_) {
      job.context.for_each(memory.backdrop.cb.size(),
                           TintBackdrop{memory.mean, memory.shift, memory.backdrop.planes()});
    }
    if (!job.ignored_before) return;
    job.context.for_each(memory.size,
                         SpareUnchanged{*job.ignored_before, job.ignored, job.picture.size(),
                                        memory.shift, memory.scene.data, memory.candidate});
    job.context.for_each({1, 1}, RestartWarmup{memory.scene.data});
  }

  motion::Tick tick(const Timing& timing) {
    constexpr std::int64_t longest_ms = 10'000;
    const std::int64_t now_ms = milliseconds(timing.time);
    const std::int64_t elapsed_ms = now_ms - std::exchange(last_ms_, now_ms);
    return {static_cast<int>(std::clamp<std::int64_t>(elapsed_ms, 0, longest_ms)), timing.damaged,
            timing.after_reconnect};
  }

  template <int Shift>
  void segment_with(Segmentation<Context>& job, Frame& frame) {
    using namespace motion;
    Context& context = job.context;
    motion::Memory& memory = *memory_;
    const Size size = memory.size;
    const Cells cells{memory.mean, memory.spread, memory.candidate};
    Scene* const scene = memory.scene.data;
    const int black = memory.full_range ? 0 : 16;

    const Grid<Color> now = context.template new_grid<Color>(size);
    auto* const state = context.template scratch<MaskState>();
    context.for_each(size, Shrink<Shift>{job.picture.planes(), black, now});
    context.for_each(tiles(size, Survey::pitch * Survey::cells_per_call, Survey::pitch),
                     Survey{now, cells, job.ignored, Shift, scene, memory.regions.data});
    context.for_each({1, 1}, JudgeScene{memory.regions.data, tick(frame.timing), scene, state});
    frame.mask->state = state;

    const Grid<Residuals> residuals = context.template new_grid<Residuals>(size);
    const Grid<Evidence> evidence = context.template new_grid<Evidence>(size);
    const Grid<Evidence> pooled = context.template new_grid<Evidence>(size);
    const Grid<Verdict> verdicts = context.template new_grid<Verdict>(size);
    std::swap(memory.votes, memory.last_votes);
    context.for_each(size, Compare{now, cells, scene, residuals, evidence, memory.votes});
    context.for_each(size, Pool{evidence, pooled});
    context.for_each(size, AddContext{pooled, verdicts});
    job.cut(WriteCosts<Shift>{job.picture.planes(), memory.backdrop.y, black, verdicts, scene,
                              job.writer});

    const Grid<Paint> paint = context.template new_grid<Paint>(size);
    context.for_each(size, Learn{now, residuals, job.mask, Shift, cells, memory.warmup,
                                 memory.votes, memory.last_votes, scene, absorb_ms_, paint});
    if (keep_empty_scene_) frame.empty_scene = context.new_picture(job.picture, job.picture.size());
    // The golden ratio spreads any run of frames evenly over the range.
    dither_ = (dither_ + rate_one * 618 / 1000) % rate_one;
    context.for_each(
        tiles(job.picture.size(), run_length, 2),
        PaintBackdrop<Shift>{job.picture.planes(), memory.backdrop.planes(),
                             keep_empty_scene_ ? frame.empty_scene->planes() : Planes{}, black,
                             paint, memory.mean, scene, dither_});
  }

  int absorb_ms_ = 0;
  bool keep_empty_scene_ = false;
  bool backdrop_has_chroma_ = false;
  std::optional<motion::Memory> memory_;
  std::int64_t last_ms_ = 0;
  int dither_ = 0;
};

}  // namespace cutwater
