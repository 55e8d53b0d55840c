#pragma once

#include <filesystem>
#include <memory>

#include "core/base/io_thread.hpp"
#include "output/events/mqtt_outbox.hpp"

namespace cutwater::output {

/// Keeps a copy of an outbox in a folder, on a thread of its own, so that it survives a restart or
/// a crash. The file `events` has a line `TOPIC PAYLOAD` for each event that is waiting, and
/// `topics` has a line `CAMERA TOPIC` for each retained topic. Failures are logged.
class MqttSpool {
 public:
  /// First adds to the outbox what the folder holds.
  MqttSpool(const std::filesystem::path& folder, std::shared_ptr<MqttOutbox> outbox);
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
