#pragma once

#include <memory>
#include <string>

#include "core/base/io_thread.hpp"
#include "output/events/mqtt_outbox.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// Keeps a connection to a broker, on a thread of its own, and sends it what is in the outbox. Any
/// thread may call it.
class MqttPublisher {
 public:
  MqttPublisher(const MqttSettings& settings, std::string client_id,
                std::shared_ptr<MqttOutbox> outbox);
  /// Sends what is waiting, for at most half a second.
  ~MqttPublisher();

  /// Why there is no connection, or empty if there is one.
  std::string error() const;

 private:
  class Worker;

  std::shared_ptr<Worker> worker_;
  IoThread thread_;
};

}  // namespace cutwater::output
