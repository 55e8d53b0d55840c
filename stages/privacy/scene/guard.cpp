#include "stages/privacy/scene/guard.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "stages/privacy/boxes.hpp"
#include "stages/privacy/scene/store.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;
using Priority = LookQueue::Priority;

/// Observations are read this many frames late, so that frames can overlap on a GPU.
constexpr std::size_t lag_frames = 2;

// In stream time.
constexpr Duration thumbnail_interval = 200ms;
constexpr Duration follow_up_interval = 1s;
constexpr Duration first_routine_delay = 5s;
constexpr Duration routine_interval = 1min;
constexpr Duration retry_interval = 5s;
/// An unchanged scene is saved only this often, to spare flash memory.
constexpr Duration save_interval = 5min;

template <class T>
bool is_ready(const std::future<T>& future) {
  return future.wait_for(0s) == std::future_status::ready;
}

}  // namespace

std::optional<SceneSeed> SceneGuard::restore(const Frame& frame, const Settings& settings,
                                             const StepServices& services) {
  if (!services.saved_scene) return std::nullopt;
  const auto saved = services.saved_scene->take();
  if (const auto earlier = services.saved_scene->last_cover()) {
    last_shown_ = earlier->thumbnail;
    places_ = earlier->places;
  } else if (saved) {
    places_.restore(saved->places);
    services.saved_scene->keep_cover({nullptr, places_});
  }
  if (!saved) return std::nullopt;
  if (Viewport{saved->picture.size(), saved->box} != frame.viewport() ||
      saved->picture.color.full_range != frame.picture.color.full_range) {
    return std::nullopt;
  }
  SceneSeed seed{saved->picture, new_scene_id()};
  // Under other polygons, some of the blank areas are about to be learned, and need a look.
  if (saved->polygons != settings.polygons) return seed;
  seed.mark_all_known();
  saved->blank_places();
  settings_ = settings;
  // What was covered a moment ago is carried over by a look, as at a relearn.
  const bool was_checked = saved->searched && saved->spread == settings.spread;
  if ((was_checked || !settings.find_people) && !last_shown_) checked_id_ = seed.id;
  // The earlier run may have missed someone, so the first routine look comes early.
  last_look_ = frame.timing.time + first_routine_delay - routine_interval;
  return seed;
}

ObservationPlan SceneGuard::advance(Duration time, const Settings& settings,
                                    const StepServices& services) {
  if (settings.find_people && !services.looks) throw UsageError("there is no person detector");
  // A saved scene is of use only before the first frame is learned.
  if (services.saved_scene) services.saved_scene->take();
  if (settings != settings_) {
    // Pictures that were taken earlier may show what is in a new polygon.
    look_.reset();
    pending_.clear();
    if (settings.find_people && !settings_.find_people) checked_id_ = 0;
    settings_ = settings;
  }

  while (pending_.size() >= lag_frames &&
         (!services.live || is_ready(pending_.front().observation))) {
    Pending frame = std::move(pending_.front());
    pending_.pop_front();
    try {
      Observation observation = frame.observation.get();
      latest_ = observation.state;
      if (observation.thumbnail && !frame.is_outdated) {
        receive(std::move(observation), time, services);
      }
    } catch (const std::future_error&) {
      latest_ = {};  // That frame failed.
    }
  }
  // The scene may have changed, or returned to the one before, since the look began.
  if (look_ && look_->observed && look_->observed->state.scene_id != latest_.scene_id)
    look_.reset();
  if (look_ && look_->observed) finish_look(time, services);

  const bool pictures = wants_pictures(time, services);
  const bool thumbnail = pictures || time >= last_thumbnail_ + thumbnail_interval;
  if (thumbnail) last_thumbnail_ = time;
  return {thumbnail, pictures};
}

void SceneGuard::describe(ExtraCover& cover) const {
  for (const HeldPlace& place : places_.list()) {
    cover.held.push_back(place.box);
    if (place.reason != HeldPlace::Reason::was_absorbed) ++cover.people_held;
  }
  cover.checked_scene_id = checked_id_;
}

void SceneGuard::receive(Observation observation, Duration time, const StepServices& services) {
  if (latest_.scene_id == checked_id_) {
    last_shown_ = std::make_shared<const Thumbnail>(*observation.thumbnail);
    if (services.saved_scene) services.saved_scene->keep_cover({last_shown_, places_});
  }
  if (latest_.trusted == 0) return;
  if (latest_.scene_id == checked_id_ && !look_) {
    wants_follow_up_ =
        places_.any_seems_vacant(*last_shown_) || absorbed_.needs_look(*last_shown_, time);
  }
  if (observation.has_pictures() && look_ && !look_->observed) {
    start_look(std::move(observation), services);
  }
}

void SceneGuard::start_look(Observation observation, const StepServices& services) {
  const Observation& observed = look_->observed.emplace(std::move(observation));
  if (!look_->request) return;
  const auto tiles = detector_tiles(observed.scene.size(), observed.scene.sample_aspect);
  std::vector<LookQueue::Task> tasks;
  tasks.reserve(2 * tiles.size());
  for (const DetectorTile& tile : tiles) tasks.push_back({observed.scene, tile});
  look_->scene_tasks = tasks.size();
  if (!services.live) follow_up_spacing_ = 2 * static_cast<int>(tiles.size()) - 1;
  // A new scene may hold people whom the detector recognises only in the frame itself. Where
  // there is no foreground, the two pictures are the same.
  for (const DetectorTile& tile : tiles) {
    if (observed.state.scene_id != checked_id_ &&
        observed.thumbnail->foreground_share(within(observed.thumbnail->box, tile.box)) > 0) {
      tasks.push_back({observed.picture, tile});
    }
  }
  look_->answer = services.looks->start(look_->request, std::move(tasks));
}

void SceneGuard::finish_look(Duration time, const StepServices& services) {
  if (look_->request && services.live && !is_ready(look_->answer)) return;
  CurrentLook look = *std::exchange(look_, std::nullopt);
  LookQueue::Answer answer;
  try {
    if (look.request) answer = look.answer.get();
  } catch (const std::exception& error) {
    const auto message = fmt::format("the person detector failed: {}", error.what());
    if (!services.live) throw Error(message);
    static log::Throttle failures;  // All cameras share the detector, and so its faults.
    failures.write(log::Level::error, message + "; what is covered stays covered");
    retry_at_ = time + retry_interval;
    return;
  }

  Detections detections{.searched = look.request != nullptr};
  for (std::size_t task = 0; task < answer.size(); ++task) {
    for (const Detection& person : answer[task]) {
      (task < look.scene_tasks ? detections.in_scene : detections.in_frame)
          .push_back({within(look.observed->thumbnail->box, person.box), person.score});
    }
  }
  last_look_ = time;
  apply(*look.observed, detections, services);
}

void SceneGuard::apply(const Observation& observed, const Detections& detections,
                       const StepServices& services) {
  const std::vector<HeldPlace> before = places_.list();
  const bool relearned = observed.state.scene_id != checked_id_;
  const Thumbnail& now = *observed.thumbnail;
  if (relearned) {
    places_.after_relearn(now, detections, last_look_);
    tracker_.set_verdicts(absorbed_.after_relearn(last_shown_ ? *last_shown_ : Thumbnail{}, now,
                                                  detections.searched, last_look_));
    checked_id_ = observed.state.scene_id;
    last_shown_ = std::make_shared<const Thumbnail>(absorbed_.last_seen());
  } else {
    places_.after_look(now, detections, last_look_);
    tracker_.set_verdicts(absorbed_.after_look(now, last_look_));
  }
  // The frames that are under way were tracked without the verdicts.
  for (Pending& frame : pending_) frame.is_outdated = true;
  wants_follow_up_ = false;
  if (!services.saved_scene) return;
  services.saved_scene->keep_cover({last_shown_, places_});
  save(observed, detections.searched, relearned || places_.list() != before, *services.saved_scene);
}

void SceneGuard::save(const Observation& observed, bool searched, bool is_new, SceneSlot& slot) {
  const std::vector<Box> absorbed = absorbed_.boxes();
  const bool is_due = is_new || slot.is_empty() || (saved_absorbed_ && absorbed.empty()) ||
                      last_look_ >= last_saved_ + save_interval;
  if (!is_due) return;
  SavedScene scene{.picture = observed.scene,
                   .box = observed.thumbnail->box,
                   .polygons = settings_.polygons,
                   .spread = settings_.spread,
                   .searched = searched,
                   .places = places_.list()};
  for (const Box& box : absorbed) scene.places.push_back({box, HeldPlace::Reason::was_absorbed});
  scene.blank_places();
  slot.save(std::move(scene));
  saved_absorbed_ = !absorbed.empty();
  last_saved_ = last_look_;
}

std::optional<Priority> SceneGuard::needed_look(Duration time) const {
  if (latest_.trusted == 0 || time < retry_at_) return std::nullopt;
  if (latest_.scene_id != checked_id_) return Priority::blocking;
  if (wants_follow_up_ && time >= last_look_ + follow_up_interval * follow_up_spacing_)
    return Priority::follow_up;
  if (time >= last_look_ + routine_interval) return Priority::routine;
  return std::nullopt;
}

bool SceneGuard::wants_pictures(Duration time, const StepServices& services) {
  const std::optional<Priority> needed = needed_look(time);
  if (!needed) return false;
  const bool outranked =
      look_ && *needed < look_->priority && (!look_->observed || *needed == Priority::blocking);
  if (!look_ || outranked) {
    // A file's frames wait for every look, so the budget would only slow them down.
    const Priority priority = services.live ? *needed : Priority::blocking;
    look_ = {priority, settings_.find_people ? services.looks->enqueue(priority) : nullptr};
  }
  const bool on_their_way =
      std::ranges::any_of(pending_, [](const Pending& frame) { return frame.plan.pictures; });
  if (look_->observed || on_their_way) return false;
  return !look_->request || !services.live || services.looks->is_due(look_->request);
}

}  // namespace cutwater
