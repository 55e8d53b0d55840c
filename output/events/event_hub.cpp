#include "output/events/event_hub.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "core/base/log.hpp"
#include "output/events/event_file.hpp"
#include "output/events/mqtt_publisher.hpp"

namespace cutwater::output {
namespace {

std::string zone_topic(const std::string& camera, const std::string& zone) {
  return fmt::format("cutwater/{}/zones/{}", camera, zone);
}

struct ZoneState {
  int users = 0;  ///< Two, for the moment in which a camera or a zone is replaced.
  bool moving = false;
};

bool same_broker(const std::optional<MqttSettings>& a, const std::optional<MqttSettings>& b) {
  return a && b && a->host == b->host && a->port == b->port;
}

}  // namespace

struct EventHub::Parts {
  void announce(const std::string& topic, const ZoneState& zone) const {
    if (mqtt) mqtt->retain(topic, zone.moving ? "ON" : "OFF");
  }

  /// An empty message deletes the retained one.
  void forget(const std::string& topic) const {
    if (mqtt) mqtt->retain(topic, "");
  }

  void drop_user(const std::string& topic) {
    if (--zones[topic].users > 0) return;
    zones.erase(topic);
    if (mqtt) mqtt->release(topic);
  }

  void count_overflow(std::uint64_t& count, std::string_view destination) {
    ++count;
    overflows.write(log::Level::warning,
                    fmt::format("too many events wait for {}; the oldest is dropped", destination));
  }

  Listener listener;
  std::mutex configuring;
  EventSettings settings;

  mutable std::mutex mutex;
  std::unique_ptr<EventFile> file;
  std::unique_ptr<MqttPublisher> mqtt;
  std::map<std::string, ZoneState> zones;  ///< By topic.
  Dropped dropped;
  log::Throttle overflows;
};

EventHub::EventHub(const EventSettings& settings, Listener listener)
    : parts_(std::make_unique<Parts>()) {
  parts_->listener = std::move(listener);
  configure(settings);
}

EventHub::~EventHub() = default;

void EventHub::configure(const EventSettings& settings) {
  const std::lock_guard configuring(parts_->configuring);
  const EventSettings old = std::exchange(parts_->settings, settings);
  // Those replaced finish outside the lock, so that no camera waits for them.
  std::unique_ptr<EventFile> file;
  std::unique_ptr<MqttPublisher> mqtt;
  if (settings.file != old.file) {
    if (settings.file) file = std::make_unique<EventFile>(*settings.file);
    const std::lock_guard lock(parts_->mutex);
    std::swap(file, parts_->file);
  }
  if (settings.mqtt != old.mqtt) {
    if (settings.mqtt) mqtt = std::make_unique<MqttPublisher>(*settings.mqtt);
    {
      const std::lock_guard lock(parts_->mutex);
      if (same_broker(settings.mqtt, old.mqtt)) {
        mqtt->take_over(*parts_->mqtt);
      } else {
        for (const auto& [topic, zone] : parts_->zones) parts_->forget(topic);
      }
      std::swap(mqtt, parts_->mqtt);
      for (const auto& [topic, zone] : parts_->zones) parts_->announce(topic, zone);
    }
    // The old connection's `offline` must not come after the new one's `online`.
    mqtt.reset();
    if (parts_->mqtt) parts_->mqtt->start();
  }
}

void EventHub::publish(const Event& event) {
  const std::string json = to_json(event);
  const std::lock_guard lock(parts_->mutex);
  if (parts_->file && !parts_->file->write(json)) {
    parts_->count_overflow(parts_->dropped.file, "the file");
  }
  if (parts_->mqtt &&
      !parts_->mqtt->publish(fmt::format("cutwater/{}/events", event.camera), json)) {
    parts_->count_overflow(parts_->dropped.mqtt, "the MQTT broker");
  }
  if (event.motion) {
    const auto zone = parts_->zones.find(zone_topic(event.camera, event.motion->zone));
    if (zone != parts_->zones.end()) {
      zone->second.moving = event.type == Event::Type::motion_start;
      parts_->announce(zone->first, zone->second);
    }
  }
  if (parts_->listener) parts_->listener(event);
}

void EventHub::add_zone(const std::string& camera, const std::string& zone) {
  const std::string topic = zone_topic(camera, zone);
  const std::lock_guard lock(parts_->mutex);
  ZoneState& state = parts_->zones[topic];
  if (state.users++ == 0) parts_->announce(topic, state);
}

void EventHub::release_zone(const std::string& camera, const std::string& zone) {
  const std::lock_guard lock(parts_->mutex);
  parts_->drop_user(zone_topic(camera, zone));
}

void EventHub::remove_zone(const std::string& camera, const std::string& zone) {
  const std::string topic = zone_topic(camera, zone);
  const std::lock_guard lock(parts_->mutex);
  if (parts_->zones[topic].users == 1) parts_->forget(topic);
  parts_->drop_user(topic);
}

EventHub::Dropped EventHub::dropped() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->dropped;
}

}  // namespace cutwater::output
