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
  /// Waits until the broker has accepted, and has been told `offline` as the last will.
  explicit MqttSession(const MqttSettings& settings);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;

  /// Queues a message, at QoS 1, and returns its number.
  int publish(const std::string& topic, const std::string& payload, bool retain);
  bool is_acknowledged(int number) const { return !unacknowledged_.contains(number); }

  /// Exchanges what is due with the broker. It waits up to `patience` for that, or until
  /// `wake_descriptor` can be read.
  void serve(Duration patience, int wake_descriptor = -1);
  /// Says `offline`, waits briefly for what is unacknowledged, and disconnects.
  void leave();

 private:
  void secure(const MqttSettings& settings);
  void check(int status) const;

  const std::string broker_;
  const std::string status_topic_;
  Owned<mosquitto, mosquitto_destroy> client_;
  std::optional<int> answer_;
  std::string library_error_;
  std::set<int> unacknowledged_;
};

}  // namespace cutwater::output
