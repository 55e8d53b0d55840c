#include "daemon/run/scene_services.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/base/hash.hpp"
#include "stages/privacy/people/look_queue.hpp"
#include "stages/privacy/scene/store.hpp"

namespace cutwater::daemon {
namespace {

/// Whether one of a camera's stages, or of its outputs' stages, has a property.
bool any_stage(const CameraSettings& camera, bool StageProperties::* property) {
  const auto has_it = [&](const Stages& stages) {
    return std::ranges::any_of(stages, property, properties_of);
  };
  return has_it(camera.stages) || std::ranges::any_of(camera.outputs, [&](const auto& output) {
           return has_it(output.branch.stages);
         });
}

bool needs_detector(const CameraSettings& camera) {
  return any_stage(camera, &StageProperties::finds_people);
}

/// A hash of what a camera's saved scene must not show.
std::uint64_t hidden_by(const CameraSettings& camera) {
  std::string text = fmt::format("{} {}", any_stage(camera, &StageProperties::hides_foreground),
                                 needs_detector(camera));
  for (const Stage& stage : camera.stages) {
    for (const Polygon& polygon : properties_of(stage).hidden_polygons) {
      for (const Point& corner : polygon) text += fmt::format(" {} {}", corner.x, corner.y);
      text += ';';
    }
  }
  return stable_hash(text);
}

}  // namespace

SceneServices::SceneServices(const std::optional<std::filesystem::path>& state_dir)
    : store_(std::make_unique<SceneStore>(state_dir ? std::optional(*state_dir / "scenes")
                                                    : std::nullopt)) {}

SceneServices::~SceneServices() = default;

void SceneServices::prepare(const Config& config) {
  if (!std::ranges::any_of(config.cameras, needs_detector)) return;
  const std::filesystem::path path = config.person_model.value_or(default_person_model());
  std::error_code missing;
  const ModelFile file{path, last_write_time(path, missing)};
  if (detector_ && file == loaded_from_) return;
  detector_ = load_person_detector(file.path, /*keeps_memory=*/false);
  loaded_from_ = file;
}

void SceneServices::adopt(const Config& config) {
  if (looks_) {
    looks_->set_detector(detector_);
  } else if (detector_) {
    looks_ = std::make_shared<LookQueue>(detector_, LookQueue::Limits::live());
  }

  // A scene belongs to a source rather than to a name, so that a renamed camera finds it again.
  // Cameras that share a source are told apart by their order, those that can save one first.
  // A camera that goes on keeps its key, since it has that slot open.
  const auto before = std::exchange(keys_, {});
  std::vector<std::string> in_use;
  for (const CameraSettings& camera : config.cameras) {
    const auto old = before.find(camera.name);
    if (old != before.end() && old->second.ends_with(' ' + camera.source.address.location)) {
      in_use.push_back(keys_[camera.name] = old->second);
    }
  }
  for (const bool hides : {true, false}) {
    for (const CameraSettings& camera : config.cameras) {
      if (any_stage(camera, &StageProperties::hides_foreground) != hides) continue;
      for (int index = 0; !keys_.contains(camera.name); ++index) {
        const std::string key = fmt::format("{} {}", index, camera.source.address.location);
        if (std::ranges::count(in_use, key) == 0) in_use.push_back(keys_[camera.name] = key);
      }
    }
  }
  store_->keep_only(in_use);
}

StepServices SceneServices::for_camera(const CameraSettings& camera) {
  const auto key = keys_.find(camera.name);
  return {
      .looks = looks_,
      .saved_scene = key == keys_.end() ? nullptr : store_->open(key->second, hidden_by(camera)),
      .live = true};
}

void SceneServices::finish() { store_->finish(); }

}  // namespace cutwater::daemon
