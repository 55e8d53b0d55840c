#pragma once

#include <memory>

#include "core/models/motion.hpp"
#include "core/models/strokes.hpp"
#include "core/models/threshold.hpp"
#include "core/polygon.hpp"
#include "core/stages/graphcut.hpp"

namespace cutwater {

template <class Context>
class GraphcutStep final : public BasicStep<Context> {
 public:
  explicit GraphcutStep(const Graphcut& settings)
      : smoothness_(static_cast<std::int16_t>(settings.smoothness)),
        contrast_(settings.contrast),
        ignored_(settings.ignore, settings.ignore_margin),
        model_(make_model(settings)) {}

  void run(Frame& frame, Context& context) override {
    if (!pair_costs_) {
      pair_costs_ = context.upload(pair_cost_table(smoothness_, contrast_));
      trusted_ = context.upload(std::vector{MaskState{.trusted = 1}});
    }
    const Size size = frame.picture.size();
    const Plane ignored = ignored_.at(frame.viewport(), context);
    const auto costs = [&] { return context.template new_grid<std::int16_t>(size); };
    frame.mask = Mask{context.new_plane(size), trusted_.get()};
    frame.empty_scene.reset();

    Segmentation<Context> job{.context = context,
                              .picture = blanked(frame.picture, ignored, context),
                              .ignored = ignored,
                              .smoothness = smoothness_,
                              .writer = {{costs(), costs(), costs()}, pair_costs_.get()},
                              .mask = frame.mask->plane};
    model_->segment(job, frame);
  }

 private:
  static std::unique_ptr<MaskModel<Context>> make_model(const Graphcut& settings) {
    if (settings.model == Graphcut::Model::threshold) {
      return std::make_unique<ThresholdModel<Context>>(settings.level);
    }
    if (settings.model == Graphcut::Model::strokes) {
      return std::make_unique<StrokesModel<Context>>(settings.strokes.image);
    }
    return std::make_unique<MotionModel<Context>>(settings);
  }

  static Picture blanked(const Picture& picture, Plane ignored, Context& context) {
    if (ignored.data == nullptr) return picture;
    Picture copy = context.new_picture(picture, picture.size());
    context.for_each(tiles(copy.cb.size(), run_length / 2),
                     BlankIgnored{picture.planes(), copy.planes(), ignored});
    return copy;
  }

  std::int16_t smoothness_;
  bool contrast_;
  PolygonPlane ignored_;
  std::unique_ptr<MaskModel<Context>> model_;
  std::shared_ptr<const std::int16_t> pair_costs_;
  std::shared_ptr<const MaskState> trusted_;
};

}  // namespace cutwater
