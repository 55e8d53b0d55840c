#pragma once

#include <map>
#include <string>

#include "output/events/mqtt_outbox.hpp"
#include "output/events/settings.hpp"

/// The names and retained values of cutwater's MQTT topics.
namespace cutwater::output {

struct CameraPresence {
  bool is_available = false;
  std::map<std::string, bool> motion_by_zone;
};

std::string status_topic(const MqttSettings& settings);
std::string events_topic(const std::string& camera);
std::string snapshot_topic(const std::string& camera);

/// The camera's availability and zones.
std::map<std::string, std::string> state_values(const std::string& camera,
                                                const CameraPresence& presence);

/// Those, and with `discovery` the configuration of its entities in Home Assistant.
MqttOutbox::RetainedValues retained_values(const std::string& camera,
                                           const CameraPresence& presence,
                                           const MqttSettings& settings);

}  // namespace cutwater::output
