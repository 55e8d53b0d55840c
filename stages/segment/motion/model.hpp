#pragma once

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <utility>

#include "stages/segment/graphcut.hpp"
#include "stages/segment/model.hpp"
#include "stages/segment/motion/faint.hpp"
#include "stages/segment/motion/pixels.hpp"
#include "stages/segment/motion/storage.hpp"

namespace cutwater {
namespace motion {

inline constexpr Duration default_absorb_after = std::chrono::seconds(90);

}  // namespace motion

/// What differs from a fixed camera's learned background is foreground.
///
/// Each frame is shrunk to cells, checked for a scene change, compared with the background, cut at
/// full resolution, and then learned where the cut allows. Every decision is made in the back end's
/// memory, so the host never waits for a result.
template <class Context>
class MotionModel final : public MaskModel<Context> {
 public:
  explicit MotionModel(const Graphcut& settings) : background_(settings.background) {
    MotionModel::follow(settings, true);
  }

  bool follow(const Graphcut& settings, bool same_scene) override {
    if (settings.model != Graphcut::Model::motion || settings.background != background_)
      return false;
    same_scene_ = same_scene;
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
      if (const auto seed = job.seed()) start_from(*seed, job);
    } else {
      adapt_to_settings(job);
    }
    background_has_chroma_ = keep_empty_scene_;
    same_scene_ = true;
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

  Picture learned_scene(bool in_color, Context& context) override {
    if (in_color && !background_has_chroma_) fill_chroma(state_->current, context);
    return state_->current.background;
  }

 private:
  static std::int64_t milliseconds(Duration time) {
    return std::chrono::floor<std::chrono::milliseconds>(time).count();
  }

  void start_from(const SceneSeed& seed, Segmentation<Context>& job) {
    using namespace motion;
    Context& context = job.context;
    LearnedScene& learned = state_->current;
    learned.background = {context.upload(seed.picture.y), context.upload(seed.picture.cb),
                          context.upload(seed.picture.cr)};
    context.for_each(state_->size, SeedCells{learned.background.planes(), job.ignored,
                                             state_->shift, state_->black(), learned.cells()});
    context.for_each({1, 1}, RestartWarmup{learned.scene.data, seed.id});
  }

  void fill_chroma(const motion::LearnedScene& learned, Context& context) const {
    context.for_each(
        learned.background.cb.size(),
        motion::FillBackgroundChroma{learned.mean, state_->shift, learned.background.planes()});
  }

  /// Brings what is learned in line with settings that have changed since the last frame.
  void adapt_to_settings(Segmentation<Context>& job) {
    using namespace motion;
    const LearnedScene& learned = state_->current;
    if (keep_empty_scene_ && !background_has_chroma_) {
      fill_chroma(learned, job.context);
      fill_chroma(state_->previous, job.context);
    }
    if (!job.ignored_before && same_scene_) return;
    job.context.for_each(
        state_->size,
        MarkUnchanged{job.ignored_before.value_or(job.ignored), job.ignored, same_scene_,
                      job.picture.size(), state_->shift, learned.scene.data, learned.candidate});
    job.context.for_each({1, 1}, RestartWarmup{learned.scene.data});
  }

  void find_faint(Grid<motion::Residuals> residuals, ExtraCover& cover, Context& context) const {
    using namespace motion;
    const ModelState& model = *state_;
    const Plane scores = context.new_plane(model.size);
    cover.faint = context.new_plane(model.size);
    cover.faint_box = model.viewport.to_source(0, 0, model.size.width << model.shift,
                                               model.size.height << model.shift);
    context.for_each(
        model.size, ScoreFaint{residuals, model.current.cells(), model.current.scene.data, scores});
    context.for_each(model.size, MarkFaint{scores, cover.faint});
  }

  motion::FrameClock clock(const Timing& timing) {
    constexpr std::int64_t longest_ms = 10'000;
    const std::int64_t now_ms = milliseconds(timing.time);
    const std::int64_t elapsed_ms = now_ms - std::exchange(last_ms_, now_ms);
    return {static_cast<int>(std::clamp<std::int64_t>(elapsed_ms, 0, longest_ms)), timing.damaged,
            timing.after_reconnect, new_scene_id()};
  }

  template <int Shift>
  void segment_with(Segmentation<Context>& job, Frame& frame) {
    using namespace motion;
    Context& context = job.context;
    motion::ModelState& model = *state_;
    const Size size = model.size;
    const Cells cells = model.current.cells();
    const Picture& background = model.current.background;
    const Scene* const scene = model.current.scene.data;
    const WatchedScene current = model.current.watched(), previous = model.previous.watched();
    const int black = model.black();

    const Grid<CellColor> now = context.template new_grid<CellColor>(size);
    const auto state = context.template new_grid<MaskState>({1, 1});
    context.for_each(size, Shrink<Shift>{job.picture.planes(), black, now});
    context.for_each(
        tiles(size, CountChanges::pitch * CountChanges::cells_per_call, CountChanges::pitch),
        CountChanges{now, job.ignored, Shift, current, previous});
    context.for_each({1, 1}, UpdateScene{current, previous, clock(frame.timing), state.data});
    context.for_each(CopyScene::calls, model.copy_op());
    frame.mask->state = state.data;
    frame.mask->state_owner = state.owner;

    const Grid<Residuals> residuals = context.template new_grid<Residuals>(size);
    const Grid<Evidence> evidence = context.template new_grid<Evidence>(size);
    const Grid<Evidence> pooled = context.template new_grid<Evidence>(size);
    const Grid<CellBias> biases = context.template new_grid<CellBias>(size);
    std::swap(model.votes, model.last_votes);
    context.for_each(size, Compare{now, cells, scene, residuals, evidence, model.votes});
    context.for_each(size, PoolEvidence{evidence, pooled});
    context.for_each(size, AddContext{pooled, biases});
    if (frame.mask->extra) find_faint(residuals, *frame.mask->extra, context);
    job.cut(
        MotionCosts<Shift>{job.picture.planes(), background.y, black, biases, scene, job.writer});

    const Grid<ImageUpdate> updates = context.template new_grid<ImageUpdate>(size);
    context.for_each(size, Learn{now, residuals, job.mask, Shift, cells, model.warmup, model.votes,
                                 model.last_votes, scene, absorb_ms_, updates});
    if (keep_empty_scene_) frame.empty_scene = context.new_picture(job.picture, job.picture.size());
    // The golden ratio spreads any run of frames evenly over the range.
    dither_ = (dither_ + rate_one * 618 / 1000) % rate_one;
    context.for_each(
        tiles(job.picture.size(), run_length, 2),
        UpdateBackground<Shift>{job.picture.planes(), background.planes(),
                                keep_empty_scene_ ? frame.empty_scene->planes() : Planes{}, black,
                                updates, cells.mean, scene, dither_});
  }

  SharedImage<RgbImage> background_;
  int absorb_ms_ = 0;
  bool same_scene_ = true;  ///< False for the first frame after the earlier stages have changed.
  bool keep_empty_scene_ = false;
  bool background_has_chroma_ = false;
  std::optional<motion::ModelState> state_;
  std::int64_t last_ms_ = 0;
  int dither_ = 0;
};

}  // namespace cutwater
