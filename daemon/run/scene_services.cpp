#include "daemon/run/scene_services.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "stages/privacy/people/look_queue.hpp"
#include "stages/privacy/scene/store.hpp"

namespace cutwater::daemon {
namespace {

bool needs_detector(const CameraSettings& camera) {
  return finds_people(camera.stages) || std::ranges::any_of(camera.outputs, [](const auto& output) {
           return finds_people(output.branch.stages);
         });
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
  detector_ = load_person_detector(file.path);
  loaded_from_ = file;
}

void SceneServices::adopt(const Config& config) {
  if (looks_) {
    looks_->set_detector(detector_);
  } else if (detector_) {
    looks_ = std::make_shared<LookQueue>(detector_, LookQueue::Limits::live());
  }

  // A scene belongs to a source rather than to a name, so that a renamed camera finds it again.
  // Cameras that share a source are told apart by their order.
  keys_.clear();
  std::map<std::string, int> users;
  std::vector<std::string> in_use;
  for (const CameraSettings& camera : config.cameras) {
    if (!std::ranges::any_of(camera.stages, &StageProperties::learns_scene, properties_of)) {
      continue;
    }
    const std::string& source = camera.source.address.location;
    in_use.push_back(keys_[camera.name] = fmt::format("{} {}", users[source]++, source));
  }
  store_->keep_only(in_use);
}

StepServices SceneServices::for_camera(const CameraSettings& camera) {
  const auto key = keys_.find(camera.name);
  return {.looks = looks_,
          .saved_scene = key == keys_.end() ? nullptr : store_->open(key->second),
          .live = true};
}

void SceneServices::finish() { store_->finish(); }

}  // namespace cutwater::daemon
