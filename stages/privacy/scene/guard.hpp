#pragma once

#include <deque>
#include <future>
#include <memory>
#include <optional>

#include "stages/privacy/people/look_queue.hpp"
#include "stages/privacy/scene/absorbed_areas.hpp"
#include "stages/privacy/scene/observation.hpp"
#include "stages/privacy/scene/saved_scene.hpp"
#include "stages/segment/model.hpp"

namespace cutwater {

/// Keeps people from being shown because they have become part of one camera's learned scene.
///
/// People get there in two ways. Those who were present at a warm-up are found by the detector's
/// look at each new scene, and get a held place. All others were covered when the model learned
/// them, and what is so absorbed stays covered until it is vacant again or looks have cleared it.
///
/// The decisions are made on the host, which hears of each frame two frames later on every back
/// end. That is safe, because a late decision only ever leaves something covered.
class SceneGuard {
 public:
  struct Settings {
    bool find_people = false;
    std::uint64_t polygons = 0;  ///< A hash of the ignored polygons.
    int spread = 0;              ///< Of the earlier stages, whose blur can hide someone.

    bool operator==(const Settings&) const = default;
  };

  /// The saved scene as a model's starting point, if it is of this view. It also takes over
  /// what the source's last guard covered.
  std::optional<SceneSeed> restore(const Frame& frame, const Settings& settings,
                                   const StepServices& services);

  /// Acts on what earlier frames have shown, and says what to read back of this one. Unless the
  /// camera is live, it waits for the detector, and throws if that fails.
  ObservationPlan advance(Duration time, const Settings& settings, const StepServices& services);

  /// Adds to the cover of a frame that the model has segmented, and reads back what is planned.
  template <class Context>
  void cover(ObservationPlan plan, const Picture& picture, MaskModel<Context>& model, Frame& frame,
             Context& context) {
    describe(frame.mask.value().extra.value());
    const Picture scene = model.learned_scene(/*in_color=*/plan.pictures, context);
    const Plane cb = context.new_plane(Thumbnail::size), cr = context.new_plane(Thumbnail::size);
    model.sample_chroma(cb, cr, context);
    const ThumbnailSample* samples = tracker_.update(picture, {scene.y, cb, cr}, frame, context);
    pending_.push_back({read_back(plan, picture, scene, frame, samples, context), plan});
  }

 private:
  struct Pending {
    std::future<Observation> observation;
    ObservationPlan plan;
    bool is_outdated = false;
  };

  /// A look from its request to its answer.
  struct CurrentLook {
    LookQueue::Priority priority;
    LookQueue::Request request;           ///< Null with no detector.
    std::optional<Observation> observed;  ///< Set once the look has started.
    std::size_t scene_tasks = 0;          ///< These come first. The rest search the frame.
    std::future<LookQueue::Answer> answer;
  };

  void describe(ExtraCover& cover) const;
  void receive(Observation observation, Duration time, const StepServices& services);
  void start_look(Observation observation, const StepServices& services);
  void finish_look(Duration time, const StepServices& services);
  void apply(const Observation& observed, const Detections& detections,
             const StepServices& services);
  void save(const Observation& observed, bool searched, bool is_new, SceneSlot& slot);
  std::optional<LookQueue::Priority> needed_look(Duration time) const;
  bool wants_pictures(Duration time, const StepServices& services);

  Settings settings_;
  std::deque<Pending> pending_;
  MaskState latest_;
  std::int64_t checked_id_ = 0;
  std::shared_ptr<const Thumbnail> last_shown_;  ///< The latest one of a checked scene.
  SampleTracker tracker_;
  AbsorbedAreas absorbed_;
  HeldPlaces places_;
  bool wants_follow_up_ = false;
  bool saved_absorbed_ = false;  ///< Whether the saved scene is blank where something was absorbed.
  std::optional<CurrentLook> look_;
  Duration last_thumbnail_ = Duration::min(), last_look_{}, last_saved_{}, retry_at_{};
  /// Files have no CPU budget, so their follow-ups are spaced out by the tiles that a look takes.
  int follow_up_spacing_ = 1;
};

}  // namespace cutwater
