#include "output/events/mqtt_outbox.hpp"

#include <algorithm>
#include <utility>

#include <sys/eventfd.h>

namespace cutwater::output {

MqttOutbox::MqttOutbox() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (wake_.get() < 0) throw_errno("start the MQTT client");
}

void MqttOutbox::wake() const { eventfd_write(wake_.get(), 1); }

bool MqttOutbox::add_event(std::string topic, std::string payload) {
  const std::lock_guard lock(mutex_);
  const bool fits = events_.size() < capacity;
  if (!fits) events_.pop_front();
  events_.push_back({std::move(topic), std::move(payload), ++last_added_});
  wake();
  return fits;
}

void MqttOutbox::declare(const std::string& camera, const RetainedValues& values) {
  const std::lock_guard lock(mutex_);
  for (auto& [name, topic] : retained_) {
    if (topic.camera == camera && !values.contains(name)) set(name, topic, "");
  }
  for (const auto& [name, payload] : values) {
    RetainedTopic& topic = retained_[name];
    topic.camera = camera;
    if (payload || topic.payload == "") set(name, topic, payload);
  }
}

void MqttOutbox::update(const std::string& topic, std::string payload, Clock::time_point made) {
  const std::lock_guard lock(mutex_);
  const auto found = retained_.find(topic);
  if (found != retained_.end() && found->second.payload != "" && made > found->second.valid_from) {
    set(topic, found->second, std::move(payload));
  }
}

void MqttOutbox::withdraw(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  const auto found = retained_.find(topic);
  if (found == retained_.end() || found->second.payload == "") return;
  found->second.payload.reset();
  found->second.valid_from = Clock::now();
}

void MqttOutbox::disown(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  std::erase_if(retained_, [&](const auto& entry) { return entry.second.camera == camera; });
}

void MqttOutbox::set_complete() {
  is_complete_ = true;
  wake();
}

void MqttOutbox::set(const std::string& name, RetainedTopic& topic,
                     std::optional<std::string> payload) {
  if (topic.payload == payload) return;
  topic.payload = std::move(payload);
  make_due(name, topic);
  wake();
}

void MqttOutbox::make_due(const std::string& name, RetainedTopic& topic) {
  if (!std::exchange(topic.is_due, true)) due_.push_back(name);
}

std::optional<MqttMessage> MqttOutbox::next() {
  const std::lock_guard lock(mutex_);
  const auto event = std::ranges::upper_bound(events_, last_sent_, {}, &MqttMessage::serial);
  if (event != events_.end()) {
    last_sent_ = event->serial;
    return *event;
  }
  while (!due_.empty()) {
    const auto found = retained_.find(due_.front());
    due_.pop_front();
    if (found == retained_.end()) continue;
    found->second.is_due = false;
    if (found->second.payload) return MqttMessage{found->first, *found->second.payload};
  }
  return std::nullopt;
}

void MqttOutbox::acknowledge(const MqttMessage& message) {
  const std::lock_guard lock(mutex_);
  while (!events_.empty() && events_.front().serial <= message.serial) events_.pop_front();
  if (!message.is_retained() || !message.payload.empty()) return;
  const auto found = retained_.find(message.topic);
  if (found != retained_.end() && found->second.payload == "" && !found->second.is_due) {
    retained_.erase(found);
  }
}

void MqttOutbox::rewind() {
  const std::lock_guard lock(mutex_);
  last_sent_ = 0;
  for (auto& [name, topic] : retained_) make_due(name, topic);
}

std::vector<MqttMessage> MqttOutbox::events_after(std::uint64_t serial) const {
  const std::lock_guard lock(mutex_);
  return {std::ranges::upper_bound(events_, serial, {}, &MqttMessage::serial), events_.end()};
}

bool MqttOutbox::has_events() const {
  const std::lock_guard lock(mutex_);
  return !events_.empty();
}

std::map<std::string, MqttOutbox::TopicUse> MqttOutbox::topics() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, TopicUse> uses;
  for (const auto& [name, topic] : retained_) uses[name] = {topic.camera, topic.payload == ""};
  return uses;
}

}  // namespace cutwater::output
