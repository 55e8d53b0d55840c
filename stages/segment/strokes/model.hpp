#pragma once

#include <memory>
#include <utility>

#include "stages/segment/model.hpp"
#include "stages/segment/strokes/colors.hpp"

namespace cutwater {

/// Throws a UsageError if the first frame has shown that one colour of strokes is missing.
void check_strokes(const strokes::MatchCounts& matches);

/// What has the colours under the red strokes rather than those under the blue is foreground.
///
/// On the first frame it alternates cuts with refitting the colours, and counts as the object only
/// what is connected to a red stroke. Every later frame takes one cut.
template <class Context>
class StrokesModel final : public MaskModel<Context> {
 public:
  explicit StrokesModel(std::shared_ptr<const StrokeImage> image) : image_(std::move(image)) {}

  void segment(Segmentation<Context>& job, Frame& frame) override {
    if (color_bias_.data == nullptr || first_was_damaged_) {
      first_was_damaged_ = frame.timing.damaged;
      learn(job, frame.box);
    }
    cut(job);
    job.context.template read_back<strokes::MatchCounts>(
        matches_.data, 1,
        [](std::span<const strokes::MatchCounts> found, Frame&) { check_strokes(found[0]); });
  }

  bool follow(const Graphcut& settings, bool same_scene) override {
    return same_scene && settings.strokes == SharedImage<StrokeImage>{image_};
  }

 private:
  static constexpr int refits = 2;

  void cut(Segmentation<Context>& job) const {
    Grid<StrokePixel> first;
    if (first_.size() == job.picture.size()) first = first_;
    job.cut(strokes::StrokeCosts{job.picture.planes(), first, color_bias_, job.writer});
  }

  template <class T>
  static Grid<T> zeros(Context& context, Size size) {
    const Grid<T> grid = context.template new_grid<T>(size);
    context.for_each(size, strokes::Clear<T>{grid});
    return grid;
  }

  void learn(Segmentation<Context>& job, const Box& box) {
    Context& context = job.context;
    const Size size = job.picture.size();
    color_bias_ = context.template new_state<std::int16_t>(strokes::histogram_size);
    find_strokes(job, box);

    const Plane reached = context.new_plane(size);
    fit_colors(job, Plane{});
    for (int round = 0; round < refits; ++round) {
      cut(job);
      flood(job, reached);
      fit_colors(job, reached);
    }
    cut(job);
    flood(job, reached);
    context.for_each(size, strokes::DropUnconnected{job.mask, reached, first_});
  }

  void find_strokes(Segmentation<Context>& job, const Box& box) {
    using namespace strokes;
    Context& context = job.context;
    const Planes picture = job.picture.planes();
    first_ = context.upload(image_->laid_over(job.picture, box));
    matches_ = context.template new_state<MatchCounts>({1, 1});
    MatchCounts* const matches = matches_.data;
    context.for_each({first_.height, 1}, CountMatches{picture, first_, job.ignored, matches});
    context.for_each(first_.size(), KeepPainted{picture, job.ignored, matches, first_});
  }

  void fit_colors(Segmentation<Context>& job, Plane reached) const {
    using namespace strokes;
    Context& context = job.context;
    Grid<Bin> bins = zeros<Bin>(context, histogram_size);
    Grid<Bin> spare = context.template new_grid<Bin>(histogram_size);
    Bin* const total = zeros<Bin>(context, {1, 1}).data;
    context.for_each({first_.height, 1}, CountColors{first_, reached, job.ignored, bins, total});
    context.for_each(histogram_size, Normalize{bins, total});
    for (int axis = 0; axis < 3; ++axis) {
      context.for_each(histogram_size, SmoothBins{bins, spare, axis});
      std::swap(bins, spare);
    }
    context.for_each(histogram_size, WeighColors{bins, color_bias_});
  }

  /// Marks what the mask connects to a red stroke, by paths of fewer than `sweeps` turns.
  void flood(Segmentation<Context>& job, Plane reached) const {
    constexpr int sweeps = 64;
    Context& context = job.context;
    int* const gains = zeros<int>(context, {sweeps, 1}).data;
    context.for_each(reached.size(), strokes::SeedFlood{first_, reached});
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const int lines = sweep % 2 == 0 ? reached.height : reached.width;
      context.for_each({lines, 1}, strokes::FloodLine{job.mask, reached, sweep, gains});
    }
  }

  std::shared_ptr<const StrokeImage> image_;
  OwnedGrid<StrokePixel> first_;  ///< The first frame's colours and strokes.
  OwnedGrid<std::int16_t> color_bias_;
  OwnedGrid<strokes::MatchCounts> matches_;
  bool first_was_damaged_ = false;
};

}  // namespace cutwater
