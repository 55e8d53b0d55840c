#include "stages/privacy/scene/store.hpp"

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/base/atomic_file.hpp"
#include "core/base/hash.hpp"
#include "core/base/log.hpp"

namespace cutwater {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A running camera rewrites its file every few minutes.
constexpr auto unused_after = 30 * 24h;
/// More than the largest picture takes.
constexpr std::uintmax_t max_file_size = 2ULL * max_picture_side * max_picture_side;

/// A key may hold a secret, such as a token in a URL, so only its hash is shown.
fs::path file_for(const fs::path& folder, std::string_view key) {
  return folder / fmt::format("{:016x}.scene", stable_hash(key));
}

std::optional<SavedScene> read_scene(const fs::path& file, std::string_view key) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  if (missing) return std::nullopt;
  std::string bytes(std::min(size, max_file_size), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  auto scene = SavedScene::decode(bytes, key);
  if (!scene) {
    log::warning("{} is unreadable, damaged or another camera's; the scene is learned anew",
                 file.string());
  }
  return scene;
}

void write_scene(const fs::path& file, std::string_view bytes) {
  make_private_folder(file.parent_path());
  AtomicFile written(file, /*overwrite=*/true);
  fs::permissions(written.path(), fs::perms::owner_read | fs::perms::owner_write);
  written.open().append(bytes);
  written.publish();
}

/// Removes the scenes of cameras that are long gone, and what a crash left half written.
void remove_unused(const fs::path& folder) {
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path& file = entry->path();
    const auto written = fs::last_write_time(file, ignored);
    const auto now = fs::file_time_type::clock::now();
    if ((file.extension() == ".scene" && written < now - unused_after) ||
        (file.extension() == ".part" && written < now - 1min)) {
      fs::remove(file, ignored);
    }
  }
}

}  // namespace

/// What the writer and the slots use. They may outlive the store.
class SceneStoreState {
 public:
  explicit SceneStoreState(std::optional<fs::path> folder) : folder_(std::move(folder)) {}

  /// From now on, only scenes with that `hidden` are saved under the key.
  std::optional<SavedScene> load(const std::string& key, std::uint64_t hidden) {
    std::unique_lock lock(mutex_);
    sources_[key].hidden = hidden;
    const auto found = in_memory_.find(key);
    const auto latest = found == in_memory_.end() ? nullptr : found->second;
    lock.unlock();
    // A copy, since whoever takes it writes to its planes.
    if (latest) return SavedScene::decode(latest->encode(key), key);
    return folder_ ? read_scene(file_for(*folder_, key), key) : std::nullopt;
  }

  void save(const std::string& key, SavedScene scene) {
    auto shared = std::make_shared<const SavedScene>(std::move(scene));
    const std::lock_guard lock(mutex_);
    // A frame from before a reload may still be under way.
    if (sources_[key].hidden != shared->hidden) return;
    in_memory_[key] = std::move(shared);
    if (folder_) unwritten_.insert(key);
    changed_.notify_all();
  }

  void keep_cover(const std::string& key, LastCover cover) {
    const std::lock_guard lock(mutex_);
    sources_[key].cover = std::move(cover);
  }

  std::optional<LastCover> last_cover(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return sources_[key].cover;
  }

  void keep_only(const std::vector<std::string>& keys) {
    const std::lock_guard lock(mutex_);
    std::erase_if(sources_,
                  [&](const auto& entry) { return std::ranges::count(keys, entry.first) == 0; });
    std::erase_if(in_memory_, [&](const auto& entry) {
      return !unwritten_.contains(entry.first) && std::ranges::count(keys, entry.first) == 0;
    });
  }

  void write_until_closed() {
    if (!folder_) return;
    remove_unused(*folder_);
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closed_ || !unwritten_.empty(); });
      if (unwritten_.empty()) return;
      const std::string key = std::move(unwritten_.extract(unwritten_.begin()).value());
      const auto scene = in_memory_.at(key);
      lock.unlock();
      const bool written = try_to_write(key, *scene);
      lock.lock();
      const auto latest = in_memory_.find(key);
      if (written && latest != in_memory_.end() && latest->second == scene)
        in_memory_.erase(latest);
    }
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  struct Source {
    std::uint64_t hidden = 0;
    std::optional<LastCover> cover;
  };

  bool try_to_write(const std::string& key, const SavedScene& scene) {
    try {
      write_scene(file_for(*folder_, key), scene.encode(key));
      return true;
    } catch (const std::exception& error) {
      failures_.write(
          log::Level::warning,
          fmt::format("state_dir: a learned scene will not outlive a restart: {}", error.what()));
      return false;
    }
  }

  const std::optional<fs::path> folder_;
  log::Throttle failures_{1h};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::shared_ptr<const SavedScene>> in_memory_;
  std::map<std::string, Source> sources_;
  std::set<std::string> unwritten_;
  bool closed_ = false;
};

SceneSlot::SceneSlot(std::shared_ptr<SceneStoreState> store, std::string key, std::uint64_t hidden,
                     std::optional<SavedScene> earlier)
    : store_(std::move(store)),
      key_(std::move(key)),
      hidden_(hidden),
      is_empty_(!earlier || earlier->hidden != hidden || !earlier->has_picture()),
      earlier_(std::move(earlier)) {}

std::optional<SavedScene> SceneSlot::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(earlier_, std::nullopt);
}

void SceneSlot::save(SavedScene scene) {
  scene.hidden = hidden_;
  store_->save(key_, std::move(scene));
  is_empty_ = false;
}

void SceneSlot::keep_cover(LastCover cover) const { store_->keep_cover(key_, std::move(cover)); }

std::optional<LastCover> SceneSlot::last_cover() const { return store_->last_cover(key_); }

SceneStore::SceneStore(std::optional<fs::path> folder)
    : shared_(std::make_shared<SceneStoreState>(std::move(folder))),
      writer_([shared = shared_] { shared->write_until_closed(); }) {}

SceneStore::~SceneStore() { finish(); }

std::shared_ptr<SceneSlot> SceneStore::open(const std::string& key, std::uint64_t hidden) {
  std::optional<SavedScene> earlier = shared_->load(key, hidden);
  // The camera may be down, or may never save a scene again.
  if (earlier && earlier->hidden != hidden) {
    shared_->save(key, {.places = earlier->places, .hidden = hidden});
  }
  return std::make_shared<SceneSlot>(shared_, key, hidden, std::move(earlier));
}

void SceneStore::keep_only(const std::vector<std::string>& keys) { shared_->keep_only(keys); }

void SceneStore::finish() {
  shared_->close();
  writer_.wait_until(Clock::now() + 2s);
}

}  // namespace cutwater
