#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/io_thread.hpp"
#include "output/events/event_hub.hpp"

namespace cutwater::output {

struct SnapshotJob {
  MotionPicture picture;
  std::string file_name;  ///< From `SnapshotWriter::next_name`.
  /// If set, it gets the JPEG, on the writer's thread.
  std::function<void(std::string)> on_encoded;
};

/// Encodes the pictures of motions, and keeps them in a folder within its limits, on a thread of
/// its own. One thread at a time may call it.
class SnapshotWriter {
 public:
  /// Without settings it only encodes.
  explicit SnapshotWriter(const std::optional<SnapshotSettings>& settings);
  /// Finishes what is queued, for at most a second.
  ~SnapshotWriter();

  /// The file name for a motion that ends at that time, or empty if there is no folder.
  std::string next_name(WallClock::time_point time);
  /// Returns false if the oldest waiting picture had to go.
  bool write(SnapshotJob job);
  bool is_pending(const std::string& file_name) const;
  /// Empty while it works.
  std::string error() const;

 private:
  class Worker;

  std::optional<SnapshotSettings> settings_;
  WallClock::time_point last_named_;
  std::shared_ptr<Worker> worker_;
  IoThread thread_;
};

/// Whether a snapshot could have this name. No such name leads out of its folder.
bool is_snapshot_file_name(const std::string& name);

}  // namespace cutwater::output
