#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.hpp"
#include "core/base/time.hpp"

namespace cutwater::output {

struct MqttMessage {
  std::string topic;
  std::string payload;
  std::uint64_t serial = 0;  ///< Counts events from 1, and is 0 for a retained value.

  bool is_retained() const { return serial == 0; }
};

/// What one broker has yet to be told: a bounded queue of events, and the latest value of each
/// retained topic. It outlasts any connection. Any thread may call it.
class MqttOutbox {
 public:
  static constexpr std::size_t capacity = 4096;

  /// By topic. A topic without a value keeps what the broker has.
  using RetainedValues = std::map<std::string, std::optional<std::string>>;

  MqttOutbox();

  /// Returns false if the oldest event had to go.
  bool add_event(std::string topic, std::string payload);
  /// Sets all the retained topics of a camera. The broker is told to delete its others.
  void declare(const std::string& camera, const RetainedValues& values);
  /// Does nothing unless the topic is declared, and was first declared and last withdrawn before
  /// `made`.
  void update(const std::string& topic, std::string payload,
              Clock::time_point made = Clock::time_point::max());
  /// Stops sending a topic's value. A broker that has it already keeps it.
  void withdraw(const std::string& topic);
  /// Forgets a camera's topics, but leaves them on the broker.
  void disown(const std::string& camera);
  /// Says that every camera has been declared, so that no stale topic is left on the broker once
  /// what is due has been sent.
  void set_complete();
  bool is_complete() const { return is_complete_; }

  /// The next message that the present connection has not been given.
  std::optional<MqttMessage> next();
  void acknowledge(const MqttMessage& message);
  /// For a new connection, which gets every retained value and every unacknowledged event.
  void rewind();
  /// It can be read once `next` may have something new.
  int wake_descriptor() const { return wake_.get(); }
  void wake() const;

  /// Those that are unacknowledged and have a higher serial number.
  std::vector<MqttMessage> events_after(std::uint64_t serial) const;
  bool has_events() const;

  struct TopicUse {
    std::string camera;
    bool is_being_deleted;

    bool operator==(const TopicUse&) const = default;
  };

  /// Each topic that the broker may still retain.
  std::map<std::string, TopicUse> topics() const;

 private:
  struct RetainedTopic {
    std::string camera;
    std::optional<std::string> payload;  ///< An empty one deletes the topic.
    bool is_due = false;
    Clock::time_point valid_from = Clock::now();
  };

  void set(const std::string& name, RetainedTopic& topic, std::optional<std::string> payload);
  void make_due(const std::string& name, RetainedTopic& topic);

  const Descriptor wake_;
  std::atomic<bool> is_complete_ = false;
  mutable std::mutex mutex_;
  std::deque<MqttMessage> events_;
  std::uint64_t last_added_ = 0;
  std::uint64_t last_sent_ = 0;
  std::map<std::string, RetainedTopic> retained_;
  std::deque<std::string> due_;
};

}  // namespace cutwater::output
