#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/io_thread.hpp"
#include "stages/privacy/scene/saved_scene.hpp"

namespace cutwater {

/// One camera's access to its saved scene. Any thread may call it, and no call waits for the disk.
class SceneSlot {
 public:
  using Save = std::function<void(SavedScene)>;

  SceneSlot(std::optional<SavedScene> earlier, Save save)
      : earlier_(std::move(earlier)), save_(std::move(save)) {}

  /// The scene that was saved before the slot was opened. It is handed out once.
  std::optional<SavedScene> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(earlier_, std::nullopt);
  }

  void save(SavedScene scene) const { save_(std::move(scene)); }

 private:
  std::mutex mutex_;
  std::optional<SavedScene> earlier_;
  Save save_;
};

/// Keeps each camera's latest scene, in a folder that only this user can read. A scene stays in
/// memory until it has been written, so that it outlives a reload even with no folder.
class SceneStore {
 public:
  explicit SceneStore(std::optional<std::filesystem::path> folder);
  ~SceneStore();

  /// Reads the scene that is saved under `key`, if there is one.
  std::shared_ptr<SceneSlot> open(const std::string& key);
  /// Frees the memory of all other scenes. Their files stay, since another shard may use them.
  void keep_only(const std::vector<std::string>& keys);
  /// Waits, for up to two seconds, until the scenes are written. Later ones are not.
  void finish();

 private:
  class Shared;

  std::shared_ptr<Shared> shared_;
  IoThread writer_;
};

}  // namespace cutwater
