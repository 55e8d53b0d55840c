#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/io_thread.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// Keeps a connection to a broker, on a thread of its own. Messages wait while there is none, and
/// are sent again until acknowledged. Any thread may call it.
class MqttPublisher {
 public:
  static constexpr std::size_t queued_messages = 4096;

  explicit MqttPublisher(const MqttSettings& settings);
  ~MqttPublisher();

  /// Takes the messages that wait in `old`, which may never have got its login accepted.
  void take_over(MqttPublisher& old);
  /// Begins to connect. Call it once.
  void start();

  /// Returns false if the oldest waiting message had to go.
  bool publish(std::string topic, std::string payload);
  /// Sets a retained value. Only the latest is kept, and each new connection is told it again.
  void retain(const std::string& topic, const std::string& payload);
  /// Stops repeating a retained value, once the broker has it.
  void release(const std::string& topic);

 private:
  class Client;

  std::shared_ptr<Client> client_;
  std::optional<IoThread> thread_;
};

}  // namespace cutwater::output
