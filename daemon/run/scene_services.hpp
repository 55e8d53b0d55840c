#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/config/config.hpp"
#include "stages/step.hpp"

namespace cutwater {
class PersonDetector;
class SceneStore;
}  // namespace cutwater

namespace cutwater::daemon {

/// Owns what cameras share to keep people out of their learned scenes: the person detector and the
/// saved scenes. One thread at a time may call it.
class SceneServices {
 public:
  explicit SceneServices(const std::optional<std::filesystem::path>& state_dir = std::nullopt);
  ~SceneServices();

  /// Loads the config's detector, if it needs one that is not loaded yet, or throws a UsageError.
  /// It changes nothing for the running cameras.
  void prepare(const Config& config);
  /// Switches to a config that has been prepared.
  void adopt(const Config& config);

  /// For a camera of the adopted config. It reads that camera's saved scene from the disk, and
  /// has the file blanked if the config now hides something else.
  StepServices for_camera(const CameraSettings& camera);

  /// Waits briefly for the scenes to be written.
  void finish();

 private:
  struct ModelFile {
    std::filesystem::path path;
    std::filesystem::file_time_type written;

    bool operator==(const ModelFile&) const = default;
  };

  ModelFile loaded_from_;
  std::shared_ptr<const PersonDetector> detector_;
  std::shared_ptr<LookQueue> looks_;
  std::unique_ptr<SceneStore> store_;
  std::map<std::string, std::string> keys_;  ///< Of the saved scenes, by camera name.
};

}  // namespace cutwater::daemon
