#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "core/base/io_thread.hpp"
#include "output/events/mqtt_outbox.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// Keeps a copy of an outbox in a folder, on a thread of its own, so that it survives a restart or
/// a crash. The file `events` has a line `TOPIC PAYLOAD` for each event that is waiting, and
/// `topics` has a line `CAMERA TOPIC` for each retained topic. `deleted` has the same for the
/// topics that wait to be deleted. Failures are logged.
class MqttSpool {
 public:
  /// First adds to the outbox what its folder in `state_dir` holds. It also takes over any spool
  /// beside it that is not in use and has no camera but ours: that is its own, from before the
  /// host, the instance or the broker's address was renamed.
  MqttSpool(const std::filesystem::path& state_dir, const MqttSettings& settings,
            std::shared_ptr<MqttOutbox> outbox, const std::set<std::string>& cameras);
  /// Saves once more, and waits half a second for that.
  ~MqttSpool();

  /// Has the destructor empty the files instead, for an outbox that moves to another folder.
  void discard();

 private:
  class Worker;

  std::shared_ptr<Worker> worker_;
  IoThread thread_;
};

}  // namespace cutwater::output
