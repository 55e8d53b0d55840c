#pragma once

#include <deque>
#include <future>
#include <memory>
#include <optional>

#include "stages/privacy/people/look_queue.hpp"
#include "stages/privacy/scene/observation.hpp"
#include "stages/privacy/scene/saved_scene.hpp"
#include "stages/segment/seed.hpp"

namespace cutwater {

/// Keeps people from being shown because they have become part of one camera's learned scene.
///
/// It has each new scene checked, holds the places where somebody may be, and saves the scene. It
/// runs on the host and hears of each frame two frames later, on every back end. That is safe,
/// because redaction covers everything while the mask's scene is not the one that was checked.
class SceneGuard {
 public:
  struct Settings {
    bool find_people = false;
    std::uint64_t polygons = 0;  ///< A hash of the ignored polygons.

    bool operator==(const Settings&) const = default;
  };

  /// The saved scene as a model's starting point, if it is of this view. Its places become held.
  std::optional<SceneSeed> restore(const Frame& frame, const Settings& settings,
                                   const StepServices& services);

  /// Acts on what earlier frames have shown, and says what to read back of this one. Unless the
  /// camera is live, it waits for the detector, and throws if that fails.
  ObservationPlan advance(Duration time, const Settings& settings, const StepServices& services);
  /// Takes what was read back under that plan.
  void expect(std::future<Observation> observation, ObservationPlan plan);

  /// Fills in the held places and the checked scene.
  void describe(ExtraCover& cover) const;

 private:
  struct Pending {
    std::future<Observation> observation;
    ObservationPlan plan;
  };

  /// A look from its request to its answer.
  struct CurrentLook {
    LookQueue::Priority priority;
    LookQueue::Request request;           ///< Null with no detector.
    std::optional<Observation> observed;  ///< Set once the look has started.
    std::size_t scene_tasks = 0;          ///< These come first. The rest search the frame.
    std::future<LookQueue::Answer> answer;
  };

  void receive(Observation observation, const StepServices& services);
  void start_look(Observation observation, const StepServices& services);
  void finish_look(Duration time, const StepServices& services);
  void apply(const Observation& observed, const Detections& detections,
             const StepServices& services);
  std::optional<LookQueue::Priority> needed_look(Duration time) const;
  bool wants_pictures(Duration time, const StepServices& services);

  Settings settings_;
  std::deque<Pending> pending_;
  MaskState latest_;
  std::int64_t checked_id_ = 0;
  std::optional<Thumbnail> last_shown_;    ///< The latest one that was not wholly covered.
  std::optional<Thumbnail> last_checked_;  ///< That of the latest look.
  HeldPlaces places_;
  bool seems_vacant_ = false, scene_differs_ = false;
  std::optional<CurrentLook> look_;
  Duration last_thumbnail_ = Duration::min(), last_look_{}, last_saved_{}, retry_at_{};
  /// Files have no CPU budget, so their follow-ups are spaced out by the tiles that a look takes.
  int follow_up_spacing_ = 1;
};

}  // namespace cutwater
