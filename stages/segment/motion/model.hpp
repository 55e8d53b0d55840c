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
#include "stages/segment/motion/shrink.hpp"
#include "stages/segment/motion/storage.hpp"
#include "stages/segment/motion/warmup.hpp"

namespace cutwater {
namespace motion {

inline constexpr Duration default_absorb_after = std::chrono::seconds(90);

}  // namespace motion

/// What differs from a fixed camera's learned background is foreground.
///
/// Each frame is shrunk to cells. Tiles of those are checked for a scene change, for light and for
/// swaying. Then the cells are compared with the background, the picture is cut at full resolution,
/// and the cells are learned where the cut allows. Every decision is made in the back end's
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

  void sample_chroma(Plane cb, Plane cr, Context& context) override {
    context.for_each(cb.size(), chroma_op(state_->current, cb, cr));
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

  motion::SampleChroma chroma_op(const motion::LearnedScene& learned, Plane cb, Plane cr) const {
    return {learned.mean, state_->shift, learned.background.size(), cb, cr};
  }

  /// Only the background image's luma is kept up by default.
  void fill_chroma(const motion::LearnedScene& learned, Context& context) const {
    const Picture& background = learned.background;
    context.for_each(background.cb.size(), chroma_op(learned, background.cb, background.cr));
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

  /// Looks for a scene change, and says in the frame's mask whether it can be trusted.
  void check_scene(const motion::Measurements& measured, Segmentation<Context>& job, Frame& frame) {
    using namespace motion;
    Context& context = job.context;
    const WatchedScene current = state_->current.watched(), previous = state_->previous.watched();
    const auto state = context.template new_grid<MaskState>({1, 1});
    context.for_each(tiles(state_->size, CountChanges::pitch * CountChanges::cells_per_call,
                           CountChanges::pitch),
                     CountChanges{measured.now, job.ignored, state_->shift, current, previous});
    context.for_each(measured.fits.size(), CountPatterns{measured.fits, measured.activities,
                                                         current.scene, current.regions});
    context.for_each({1, 1}, UpdateScene{current, previous, clock(frame.timing), state.data});
    context.for_each(CopyScene::calls, state_->copy_op());
    frame.mask->state = state.data;
    frame.mask->state_owner = state.owner;
  }

  void find_surroundings(const motion::Measurements& measured, Context& context) {
    using namespace motion;
    const Size size = measured.fits.size();
    const LearnedScene& learned = state_->current;
    Plane known = context.new_plane(size), lit = context.new_plane(size);
    context.for_each(size, FindBackgroundTiles{measured.fits, lit});
    for (int pass = 0; pass < light_passes; ++pass) {
      std::swap(known, lit);
      context.for_each(size, SpreadLight{measured.fits, known, lit});
    }
    context.for_each(size,
                     UpdateActiveTime{measured.activities, learned.scene.data, learned.active_ms});
    std::swap(state_->votes, state_->last_votes);
    context.for_each(
        size, DescribeSurroundings{measured.fits, measured.activities, lit, learned.active_ms,
                                   state_->last_votes, state_->votes, learned.scene.data,
                                   measured.surroundings});
  }

  Grid<motion::CellBias> weigh_cells(const motion::Measurements& measured, Context& context) const {
    using namespace motion;
    const Size size = state_->size;
    const Scene* const scene = state_->current.scene.data;
    const auto evidence = new_packed_grid<Evidence>(size, context);
    const auto pooled = new_packed_grid<Evidence>(size, context);
    const Grid<CellBias> biases = context.template new_grid<CellBias>(size);
    for_each_cell(context, size,
                  Compare{measured.now, state_->current.cells(), measured.surroundings, scene,
                          measured.residuals, evidence});
    for_each_cell(context, size, PoolEvidence{evidence, pooled});
    for_each_cell(context, size, AddContext{pooled, scene, biases});
    return biases;
  }

  void find_faint(const motion::Measurements& measured, ExtraCover& cover, Context& context) const {
    using namespace motion;
    const ModelState& model = *state_;
    const Plane scores = context.new_plane(model.size);
    cover.faint = context.new_plane(model.size);
    cover.faint_box = model.viewport.to_source(0, 0, model.size.width << model.shift,
                                               model.size.height << model.shift);
    for_each_cell(context, model.size,
                  ScoreFaint{measured.residuals, model.current.mean, model.current.spread,
                             model.current.scene.data, scores});
    for_each_cell(context, model.size, MarkFaint{scores, cover.faint});
  }

  /// Returns what the background image has to do to follow the cells.
  Grid<motion::ImageUpdate> learn_cells(const motion::Measurements& measured, Grid<int> foreground,
                                        Context& context) const {
    using namespace motion;
    const Size size = state_->size;
    const Cells cells = state_->current.cells();
    const Scene* const scene = state_->current.scene.data;
    const Grid<ImageUpdate> updates = context.template new_grid<ImageUpdate>(size);
    for_each_cell(context, size,
                  Learn{measured.now, measured.residuals, measured.surroundings, foreground, cells,
                        scene, absorb_ms_, updates},
                  &scene->learns);
    context.for_each(tiles(size, WarmUp::cells_per_call),
                     WarmUp{measured.now, cells, state_->warmup, scene, updates});
    context.for_each(tiles(size, CastVotes::span, CastVotes::pitch),
                     CastVotes{measured.now, cells.mean, cells.candidate, state_->votes});
    return updates;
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
    const Size size = state_->size;
    const LearnedScene& learned = state_->current;
    const Planes picture = job.picture.planes();
    const int black = state_->black();
    constexpr int length = Context::run_length;

    const Measurements measured(size, context);
    for_each_cell(context, size, Shrink<Shift>{picture, black, measured.now});
    context.for_each(measured.fits.size(), MeasureTiles{measured.now, learned.cells(),
                                                        measured.fits, measured.activities});
    check_scene(measured, job, frame);
    find_surroundings(measured, context);
    const Grid<CellBias> biases = weigh_cells(measured, context);
    if (frame.mask->extra) find_faint(measured, *frame.mask->extra, context);
    job.cut(MotionCosts<Shift, length>{picture, learned.background.y, biases, job.writer}, length);

    const Grid<int> foreground = context.template new_grid<int>(size);
    for_each_cell(context, size, SampleMask<Shift>{job.mask, foreground});
    const Grid<ImageUpdate> updates = learn_cells(measured, foreground, context);
    if (keep_empty_scene_) frame.empty_scene = context.new_picture(job.picture, job.picture.size());
    // The golden ratio spreads any run of frames evenly over the range.
    dither_ = (dither_ + rate_one * 618 / 1000) % rate_one;
    context.for_each(
        tiles(job.picture.size(), length, 2),
        UpdateBackground<Shift, length>{picture, learned.background.planes(),
                                        keep_empty_scene_ ? frame.empty_scene->planes() : Planes{},
                                        black, updates, learned.mean, learned.scene.data, dither_});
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
