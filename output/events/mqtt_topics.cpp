#include "output/events/mqtt_topics.hpp"

#include <fmt/core.h>
#include <glib.h>
#include <nlohmann/json.hpp>

#include "core/settings/text.hpp"

namespace cutwater::output {
namespace {

using Json = nlohmann::ordered_json;

std::string available_topic(const std::string& camera) {
  return fmt::format("cutwater/{}/available", camera);
}

std::string zone_topic(const std::string& camera, const std::string& zone) {
  return fmt::format("cutwater/{}/zones/{}", camera, zone);
}

/// Home Assistant ignores a discovery topic with a dot. The hash keeps `a.b` apart from `a_b`.
std::string discovery_id(const std::string& name) {
  if (name.find('.') == std::string::npos) return name;
  return fmt::format("{}_{:08x}", replace_all(name, ".", "_"), g_str_hash(name.c_str()));
}

void add_home_assistant_entities(const std::string& camera, const CameraPresence& presence,
                                 const MqttSettings& settings, MqttOutbox::RetainedValues& values) {
  const auto add = [&](const char* platform, const std::string& id, Json entity) {
    entity["unique_id"] = fmt::format("cutwater/{}/{}", camera, id);
    entity["device"] = {{"identifiers", Json::array({"cutwater/" + camera})},
                        {"name", camera},
                        {"manufacturer", "cutwater"},
                        {"model", "Camera"}};
    entity["origin"] = {{"name", "cutwater"}};
    // A crash leaves the camera's own topics as they were, but the last will changes this one.
    entity["availability"].push_back({{"topic", status_topic(settings)}});
    entity["availability_mode"] = "all";
    values[fmt::format("homeassistant/{}/cutwater_{}/{}/config", platform, discovery_id(camera),
                       discovery_id(id))] = entity.dump();
  };

  add("binary_sensor", "connected",
      {{"name", "Connected"},
       {"device_class", "connectivity"},
       {"entity_category", "diagnostic"},
       {"state_topic", available_topic(camera)},
       {"payload_on", "online"},
       {"payload_off", "offline"}});
  for (const auto& [zone, has_motion] : presence.motion_by_zone) {
    add("binary_sensor", "zone_" + zone,
        {{"name", zone == "all" ? "Motion" : "Motion " + zone},
         {"device_class", "motion"},
         {"state_topic", zone_topic(camera, zone)},
         {"availability", Json::array({{{"topic", available_topic(camera)}}})}});
  }
  if (presence.motion_by_zone.empty()) return;
  add("image", "snapshot",
      {{"name", "Last motion"},
       {"image_topic", snapshot_topic(camera)},
       {"content_type", "image/jpeg"}});
  values[snapshot_topic(camera)] = std::nullopt;
}

}  // namespace

std::string status_topic(const MqttSettings& settings) {
  return "cutwater/status/" + settings.instance;
}

std::string events_topic(const std::string& camera) {
  return fmt::format("cutwater/{}/events", camera);
}

std::string snapshot_topic(const std::string& camera) {
  return fmt::format("cutwater/{}/snapshot", camera);
}

std::map<std::string, std::string> state_values(const std::string& camera,
                                                const CameraPresence& presence) {
  std::map<std::string, std::string> values{
      {available_topic(camera), presence.is_available ? "online" : "offline"}};
  for (const auto& [zone, has_motion] : presence.motion_by_zone) {
    values[zone_topic(camera, zone)] = has_motion ? "ON" : "OFF";
  }
  return values;
}

MqttOutbox::RetainedValues retained_values(const std::string& camera,
                                           const CameraPresence& presence,
                                           const MqttSettings& settings) {
  const auto states = state_values(camera, presence);
  MqttOutbox::RetainedValues values(states.begin(), states.end());
  if (settings.home_assistant) add_home_assistant_entities(camera, presence, settings, values);
  return values;
}

}  // namespace cutwater::output
