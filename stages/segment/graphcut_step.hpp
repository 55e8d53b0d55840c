#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "stages/common/polygon_plane.hpp"
#include "stages/common/rgb_image.hpp"
#include "stages/privacy/scene/guard.hpp"
#include "stages/segment/graphcut.hpp"
#include "stages/segment/motion/model.hpp"
#include "stages/segment/strokes/model.hpp"
#include "stages/segment/threshold.hpp"
#include "stages/step.hpp"

namespace cutwater {

template <class Context>
class GraphcutStep final : public BasicStep<Context> {
 public:
  explicit GraphcutStep(const Graphcut& settings)
      : settings_(settings),
        smoothness_(static_cast<std::int16_t>(settings.smoothness)),
        ignored_(settings.ignore),
        model_(make_model(settings)),
        guard_(settings.guards_scene ? std::make_unique<SceneGuard>() : nullptr) {}

  bool take_state_from(BasicStep<Context>& old, bool same_scene) override {
    auto* graphcut = dynamic_cast<GraphcutStep*>(&old);
    if (graphcut == nullptr) return false;
    // What is held stays held, even if the model has to start again.
    if (guard_ && graphcut->guard_) guard_ = std::move(graphcut->guard_);
    if (!graphcut->model_->follow(settings_, same_scene)) return false;
    model_ = std::move(graphcut->model_);
    ignored_before_ = graphcut->ignored_;
    return true;
  }

  void run(Frame& frame, Context& context) override {
    if (!pair_costs_) {
      pair_costs_ = context.upload(pair_cost_table(smoothness_, settings_.contrast));
      trusted_ = context.upload(std::vector{MaskState{.trusted = 1}});
    }
    const Size size = frame.picture.size();
    const Plane ignored =
        ignored_.at(frame.viewport(), settings_.ignores_redacted ? frame.spread : 0, context);
    const auto costs = [&] { return context.template new_grid<std::int16_t>(size); };
    frame.mask = Mask{context.new_plane(size), trusted_.get(), trusted_};
    if (guard_) frame.mask->extra.emplace();
    frame.empty_scene.reset();

    Segmentation<Context> job{.context = context,
                              .picture = blanked(frame.picture, ignored, context),
                              .ignored = ignored,
                              .smoothness = smoothness_,
                              .writer = {{costs(), costs(), costs()}, pair_costs_.get()},
                              .mask = frame.mask->plane,
                              .seed = [&] { return seed_for(frame, context); }};
    // Queued work reads its plane during the first frame, so it is freed at the second.
    if (std::exchange(has_run_, true)) ignored_before_.reset();
    if (ignored_before_ && ignored_before_->hash() != ignored_.hash()) {
      job.ignored_before = ignored_before_->last();
    }
    model_->segment(job, frame);
    if (guard_) guard_scene(job.picture, frame, context);
  }

 private:
  SceneGuard::Settings guard_settings(const Frame& frame) const {
    return {settings_.find_people, ignored_.hash(), frame.spread};
  }

  /// The user's image comes before a saved scene, so that changing it has an effect. The saved
  /// held places apply either way.
  std::optional<SceneSeed> seed_for(const Frame& frame, Context& context) {
    auto saved =
        guard_ ? guard_->restore(frame, guard_settings(frame), context.services()) : std::nullopt;
    if (const auto& image = settings_.background.image) {
      SceneSeed seed{to_picture(*image, frame.box, frame.picture), new_scene_id()};
      seed.mark_all_known();
      return seed;
    }
    return saved;
  }

  void guard_scene(const Picture& picture, Frame& frame, Context& context) {
    const ObservationPlan plan =
        guard_->advance(frame.timing.time, guard_settings(frame), context.services());
    guard_->cover(plan, picture, *model_, frame, context);
  }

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

  Graphcut settings_;
  std::int16_t smoothness_;
  PolygonPlane ignored_;
  /// The polygons of the step that the model came from.
  std::optional<PolygonPlane> ignored_before_;
  bool has_run_ = false;
  std::unique_ptr<MaskModel<Context>> model_;
  std::unique_ptr<SceneGuard> guard_;  ///< Only if the mask is used to hide people.
  std::shared_ptr<const std::int16_t> pair_costs_;
  std::shared_ptr<const MaskState> trusted_;
};

}  // namespace cutwater
