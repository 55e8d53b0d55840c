#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/io_thread.hpp"
#include "stages/privacy/scene/saved_scene.hpp"

namespace cutwater {

class SceneStoreState;

/// What a guard covers, for the next one of its source to go on with.
struct LastCover {
  std::shared_ptr<const Thumbnail> thumbnail;  ///< Null until a scene has been checked.
  HeldPlaces places;
};

/// One camera's access to its saved scene. Any thread may call it, and no call waits for the disk.
class SceneSlot {
 public:
  SceneSlot(std::shared_ptr<SceneStoreState> store, std::string key, std::uint64_t hidden,
            std::optional<SavedScene> earlier);

  /// The scene that was saved before the slot was opened. It is handed out once.
  std::optional<SavedScene> take();
  /// Whether no scene is saved under the present config.
  bool is_empty() const { return is_empty_; }
  void save(SavedScene scene);

  /// This stays in memory. It outlives a failed frame and a rename, but not the process.
  void keep_cover(LastCover cover) const;
  std::optional<LastCover> last_cover() const;

 private:
  const std::shared_ptr<SceneStoreState> store_;
  const std::string key_;
  const std::uint64_t hidden_;
  std::atomic<bool> is_empty_;
  std::mutex mutex_;
  std::optional<SavedScene> earlier_;
};

/// Keeps each camera's latest scene, in a folder that only this user can read. A scene stays in
/// memory until it has been written, so that it outlives a reload even with no folder.
class SceneStore {
 public:
  explicit SceneStore(std::optional<std::filesystem::path> folder);
  ~SceneStore();

  /// Reads the scene that is saved under `key`, if there is one. `hidden` is a hash of what the
  /// config hides. A scene that was saved under another may show some of that, so the slot gets the
  /// last copy of its picture.
  std::shared_ptr<SceneSlot> open(const std::string& key, std::uint64_t hidden);
  /// Frees the memory of all other scenes. Their files stay, since another shard may use them.
  void keep_only(const std::vector<std::string>& keys);
  /// Waits, for up to two seconds, until the scenes are written. Later ones are not.
  void finish();

 private:
  std::shared_ptr<SceneStoreState> shared_;
  IoThread writer_;
};

}  // namespace cutwater
