#include "output/events/mqtt_publisher.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include <sys/eventfd.h>

#include "core/base/bounded_queue.hpp"
#include "core/base/file.hpp"
#include "output/events/mqtt_session.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {

using namespace std::chrono_literals;

class MqttPublisher::Client {
 public:
  explicit Client(MqttSettings settings) : settings_(std::move(settings)) {
    if (wake_.get() < 0) throw_errno("start the MQTT client");
  }

  bool publish(std::string topic, std::string payload) {
    const bool fitted = waiting_.put({std::move(topic), std::move(payload)});
    wake();
    return fitted;
  }

  void retain(const std::string& topic, const std::string& payload) {
    const std::lock_guard lock(mutex_);
    retained_[topic] = {payload};
    wake();
  }

  void release(const std::string& topic) {
    const std::lock_guard lock(mutex_);
    if (const auto known = retained_.find(topic); known != retained_.end())
      known->second.released = true;
  }

  void take_over(Client& old) {
    for (Message& message : old.waiting_.take_all()) waiting_.put(std::move(message));
    const std::scoped_lock lock(mutex_, old.mutex_);
    retained_ = old.retained_;
  }

  void stop() {
    waiting_.close();
    wake();
  }

  void run() {
    Duration wait{};
    do {
      try {
        converse();
      } catch (const std::exception& error) {
        wait = log_.failed(error);
      }
    } while (!waiting_.closed(wait));
  }

 private:
  static constexpr std::size_t max_in_flight = 20;

  struct Message {
    std::string topic;
    std::string payload;
    int number = 0;
  };

  struct Value {
    std::string payload;
    bool sent = false;
    bool released = false;
  };

  void converse() {
    MqttSession session(settings_);
    log_.recovered();
    for (Message& message : in_flight_) send(session, message);
    send_retained(session, true);
    while (!waiting_.finished()) {
      eventfd_t wakes = 0;
      eventfd_read(wake_.get(), &wakes);
      send_waiting(session);
      send_retained(session, false);
      if (!waiting_.finished()) session.serve(1s, wake_.get());
    }
    send_retained(session, false);
    session.leave();
  }

  static void send(MqttSession& session, Message& message) {
    message.number = session.publish(message.topic, message.payload, false);
  }

  void send_waiting(MqttSession& session) {
    std::erase_if(in_flight_,
                  [&](const Message& message) { return session.is_acknowledged(message.number); });
    while (in_flight_.size() < max_in_flight) {
      auto message = waiting_.take({});
      if (!message) return;
      send(session, in_flight_.emplace_back(std::move(*message)));
    }
  }

  void send_retained(MqttSession& session, bool all) {
    std::vector<Message> due;
    {
      const std::lock_guard lock(mutex_);
      for (auto& [topic, value] : retained_) {
        if (!std::exchange(value.sent, true) || all) due.push_back({topic, value.payload});
      }
      std::erase_if(retained_, [](const auto& entry) { return entry.second.released; });
    }
    for (const Message& message : due) session.publish(message.topic, message.payload, true);
  }

  void wake() { eventfd_write(wake_.get(), 1); }

  const MqttSettings settings_;
  const Descriptor wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  BoundedQueue<Message> waiting_{queued_messages};
  std::mutex mutex_;
  std::map<std::string, Value> retained_;

  // These belong to the thread.
  std::deque<Message> in_flight_;
  FailureLog log_{"MQTT"};
};

MqttPublisher::MqttPublisher(const MqttSettings& settings)
    : client_(std::make_shared<Client>(settings)) {}

MqttPublisher::~MqttPublisher() {
  client_->stop();
  if (thread_) thread_->wait_until(Clock::now() + 500ms);
}

void MqttPublisher::take_over(MqttPublisher& old) { client_->take_over(*old.client_); }

void MqttPublisher::start() {
  thread_.emplace([client = client_] { client->run(); });
}

bool MqttPublisher::publish(std::string topic, std::string payload) {
  return client_->publish(std::move(topic), std::move(payload));
}

void MqttPublisher::retain(const std::string& topic, const std::string& payload) {
  client_->retain(topic, payload);
}

void MqttPublisher::release(const std::string& topic) { client_->release(topic); }

}  // namespace cutwater::output
