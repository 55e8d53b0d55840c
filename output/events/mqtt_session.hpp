#pragma once

#include <optional>
#include <set>
#include <string>

#include <mosquitto.h>

#include "core/base/owned.hpp"
#include "core/base/time.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// One connection to a broker. Every failure is thrown, and ends it. One thread may call it.
class MqttSession {
 public:
  /// Connects with `offline` as the last will, and waits for the broker to accept.
  MqttSession(const MqttSettings& settings, const std::string& client_id);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;

  /// Queues a message, at QoS 1, and returns its packet id.
  int publish(const std::string& topic, const std::string& payload, bool retain);
  bool is_acknowledged(int id) const { return !unacknowledged_.contains(id); }

  /// Exchanges what is due with the broker. It waits up to `timeout` for that, or until
  /// `wake_descriptor` can be read.
  void serve(Duration timeout, int wake_descriptor = -1);
  void say_online();
  /// Says `offline`, waits briefly for what is unacknowledged, and disconnects.
  void leave();

 private:
  void set_login_and_tls(const MqttSettings& settings);
  void check(int status) const;

  const std::string broker_;
  const std::string status_topic_;
  Owned<mosquitto, mosquitto_destroy> client_;
  std::optional<int> connack_;
  std::string library_error_;
  std::set<int> unacknowledged_;
};

}  // namespace cutwater::output
