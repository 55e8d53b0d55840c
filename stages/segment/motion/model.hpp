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

/// All that is learned of one view, in a back end's memory. All zeros means nothing is learned yet.
struct ModelState {
  ModelState(const Viewport& view, bool full, StepContext& context)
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
        regions(context.new_state<RegionChanges>({RegionChanges::count, 1})),
        scene(context.new_state<Scene>({1, 1})),
        background{context.new_state<std::uint8_t>(view.size),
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
  OwnedGrid<RegionChanges> regions;
  OwnedGrid<Scene> scene;
  Picture background;  ///< The background at full resolution.
};

}  // namespace motion

/// What differs from a fixed camera's learned background is foreground.
///
/// Each frame is shrunk to cells, checked for a scene change, compared with the background, cut at
/// full resolution, and then learned where the cut allows. Every decision is made in the back end's
/// memory, so the host never waits for a result.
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
    if (!state_ || state_->viewport != frame.viewport() || state_->full_range != full_range) {
      state_.emplace(frame.viewport(), full_range, job.context);
    } else {
      adapt_to_settings(job);
    }
    background_has_chroma_ = keep_empty_scene_;
    switch (state_->shift) {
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
  void adapt_to_settings(Segmentation<Context>& job) {
    using namespace motion;
    const motion::ModelState& model = *state_;
    if (keep_empty_scene_ && !background_has_chroma_) {
      job.context.for_each(
          model.background.cb.size(),
          FillBackgroundChroma{model.mean, model.shift, model.background.planes()});
    }
    if (!job.ignored_before) return;
    job.context.for_each(
        model.size, MarkUnchanged{*job.ignored_before, job.ignored, job.picture.size(), model.shift,
                                  model.scene.data, model.candidate});
    job.context.for_each({1, 1}, RestartWarmup{model.scene.data});
  }

  motion::FrameClock clock(const Timing& timing) {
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
    motion::ModelState& model = *state_;
    const Size size = model.size;
    const Cells cells{model.mean, model.spread, model.candidate};
    Scene* const scene = model.scene.data;
    const int black = model.full_range ? 0 : 16;

    const Grid<CellColor> now = context.template new_grid<CellColor>(size);
    auto* const state = context.template scratch<MaskState>();
    context.for_each(size, Shrink<Shift>{job.picture.planes(), black, now});
    context.for_each(
        tiles(size, CountChanges::pitch * CountChanges::cells_per_call, CountChanges::pitch),
        CountChanges{now, cells, job.ignored, Shift, scene, model.regions.data});
    context.for_each({1, 1}, UpdateScene{model.regions.data, clock(frame.timing), scene, state});
    frame.mask->state = state;

    const Grid<Residuals> residuals = context.template new_grid<Residuals>(size);
    const Grid<Evidence> evidence = context.template new_grid<Evidence>(size);
    const Grid<Evidence> pooled = context.template new_grid<Evidence>(size);
    const Grid<CellBias> biases = context.template new_grid<CellBias>(size);
    std::swap(model.votes, model.last_votes);
    context.for_each(size, Compare{now, cells, scene, residuals, evidence, model.votes});
    context.for_each(size, PoolEvidence{evidence, pooled});
    context.for_each(size, AddContext{pooled, biases});
    job.cut(MotionCosts<Shift>{job.picture.planes(), model.background.y, black, biases, scene,
                               job.writer});

    const Grid<ImageUpdate> updates = context.template new_grid<ImageUpdate>(size);
    context.for_each(size, Learn{now, residuals, job.mask, Shift, cells, model.warmup, model.votes,
                                 model.last_votes, scene, absorb_ms_, updates});
    if (keep_empty_scene_) frame.empty_scene = context.new_picture(job.picture, job.picture.size());
    // The golden ratio spreads any run of frames evenly over the range.
    dither_ = (dither_ + rate_one * 618 / 1000) % rate_one;
    context.for_each(
        tiles(job.picture.size(), run_length, 2),
        UpdateBackground<Shift>{job.picture.planes(), model.background.planes(),
                                keep_empty_scene_ ? frame.empty_scene->planes() : Planes{}, black,
                                updates, model.mean, scene, dither_});
  }

  int absorb_ms_ = 0;
  bool keep_empty_scene_ = false;
  bool background_has_chroma_ = false;
  std::optional<motion::ModelState> state_;
  std::int64_t last_ms_ = 0;
  int dither_ = 0;
};

}  // namespace cutwater
