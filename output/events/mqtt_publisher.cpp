#include "output/events/mqtt_publisher.hpp"

#include <atomic>
#include <deque>
#include <stop_token>
#include <utility>

#include <sys/eventfd.h>

#include "output/events/mqtt_session.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {

using namespace std::chrono_literals;

class MqttPublisher::Worker {
 public:
  Worker(MqttSettings settings, std::string client_id, std::shared_ptr<MqttOutbox> outbox)
      : settings_(std::move(settings)),
        client_id_(std::move(client_id)),
        outbox_(std::move(outbox)) {}

  void run() {
    Duration pause{};
    do {
      try {
        connect_and_send();
      } catch (const std::exception& error) {
        pause = log_.failed(error);
      }
      is_connected_ = false;
    } while (sleep_until(Clock::now() + pause, stop_.get_token()));
  }

  /// It ends once the outbox is empty.
  void request_stop() {
    stop_.request_stop();
    outbox_->wake();
  }

  /// From now on the outbox may belong to another connection.
  void abandon() { is_abandoned_ = true; }

  std::string error() const {
    if (is_connected_) return "";
    const std::string cause = log_.error();
    return cause.empty() ? "not yet connected" : cause;
  }

 private:
  static constexpr std::size_t max_in_flight = 20;

  struct InFlight {
    int packet_id;
    MqttMessage message;
  };

  void connect_and_send() {
    MqttSession session(settings_, client_id_);
    if (is_abandoned_) return;
    log_.recovered();
    is_connected_ = true;
    outbox_->rewind();
    std::deque<InFlight> in_flight;
    bool is_online = false;
    while (!is_abandoned_) {
      eventfd_t wakes = 0;
      eventfd_read(outbox_->wake_descriptor(), &wakes);
      const bool is_stopping = stop_.stop_requested();
      const bool is_complete = outbox_->is_complete();
      while (!in_flight.empty() && session.is_acknowledged(in_flight.front().packet_id)) {
        outbox_->acknowledge(in_flight.front().message);
        in_flight.pop_front();
      }
      while (in_flight.size() < max_in_flight) {
        auto message = outbox_->next();
        if (!message) break;
        const int id = session.publish(message->topic, message->payload, message->is_retained());
        in_flight.push_back({id, std::move(*message)});
      }
      // `online` vouches for the other retained values, so it waits until none is due.
      if (is_complete && in_flight.size() < max_in_flight && !std::exchange(is_online, true)) {
        session.say_online();
      }
      if (is_stopping && in_flight.empty()) return session.leave();
      session.serve(1s, outbox_->wake_descriptor());
    }
  }

  const MqttSettings settings_;
  const std::string client_id_;
  const std::shared_ptr<MqttOutbox> outbox_;
  std::stop_source stop_;
  std::atomic<bool> is_connected_ = false;
  std::atomic<bool> is_abandoned_ = false;
  FailureLog log_{"MQTT"};
};

MqttPublisher::MqttPublisher(const MqttSettings& settings, std::string client_id,
                             std::shared_ptr<MqttOutbox> outbox)
    : worker_(std::make_shared<Worker>(settings, std::move(client_id), std::move(outbox))),
      thread_([worker = worker_] { worker->run(); }) {}

MqttPublisher::~MqttPublisher() {
  worker_->request_stop();
  thread_.wait_until(Clock::now() + 500ms);
  worker_->abandon();
}

std::string MqttPublisher::error() const { return worker_->error(); }

}  // namespace cutwater::output
