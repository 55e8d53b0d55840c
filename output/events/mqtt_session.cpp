#include "output/events/mqtt_session.hpp"

#include <array>

#include <fmt/core.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include "output/events/mqtt_topics.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr int keepalive_seconds = 15;
constexpr int at_least_once = 1;
constexpr std::string_view offline = "offline";

mosquitto* new_client(const std::string& id, void* session) {
  [[maybe_unused]] static const int started = mosquitto_lib_init();
  mosquitto* client = mosquitto_new(id.c_str(), true, session);
  if (client == nullptr) throw Error("cannot start an MQTT client");
  return client;
}

MqttSession& self(void* session) { return *static_cast<MqttSession*>(session); }

}  // namespace

MqttSession::MqttSession(const MqttSettings& settings, const std::string& client_id)
    : broker_(fmt::format("{}:{}", settings.host, settings.port)),
      status_topic_(status_topic(settings)),
      client_(new_client(client_id, this)) {
  mosquitto* client = client_.get();
  mosquitto_connect_callback_set(
      client, [](mosquitto*, void* session, int answer) { self(session).connack_ = answer; });
  mosquitto_publish_callback_set(client, [](mosquitto*, void* session, int number) {
    self(session).unacknowledged_.erase(number);
  });
  mosquitto_log_callback_set(client, [](mosquitto*, void* session, int level, const char* text) {
    if (level == MOSQ_LOG_ERR) self(session).library_error_ = text;
  });
  check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
  check(mosquitto_will_set(client, status_topic_.c_str(), offline.size(), offline.data(),
                           at_least_once, true));
  set_login_and_tls(settings);
  check(mosquitto_connect(client, settings.host.c_str(), settings.port, keepalive_seconds));
  for (const auto deadline = Clock::now() + 10s; !connack_; serve(100ms)) {
    if (Clock::now() > deadline) throw Error(fmt::format("{} does not answer", broker_));
  }
}

void MqttSession::set_login_and_tls(const MqttSettings& settings) {
  if (settings.user) {
    check(mosquitto_username_pw_set(client_.get(), settings.user->c_str(),
                                    settings.password ? settings.password->c_str() : nullptr));
  }
  if (settings.ca_file) {
    check(mosquitto_tls_set(client_.get(), settings.ca_file->c_str(), nullptr, nullptr, nullptr,
                            nullptr));
  } else if (settings.tls) {
    check(mosquitto_int_option(client_.get(), MOSQ_OPT_TLS_USE_OS_CERTS, 1));
  }
}

int MqttSession::publish(const std::string& topic, const std::string& payload, bool retain) {
  int number = 0;
  check(mosquitto_publish(client_.get(), &number, topic.c_str(), static_cast<int>(payload.size()),
                          payload.data(), at_least_once, retain));
  unacknowledged_.insert(number);
  return number;
}

// mosquitto_loop would do this with select, which fails once a process has 1,024 descriptors.
void MqttSession::serve(Duration timeout, int wake_descriptor) {
  mosquitto* client = client_.get();
  const short awaited = mosquitto_want_write(client) ? POLLIN | POLLOUT : POLLIN;
  std::array<pollfd, 2> watched{{{mosquitto_socket(client), awaited}, {wake_descriptor, POLLIN}}};
  poll(watched.data(), watched.size(), static_cast<int>(timeout / 1ms));
  if ((watched[0].revents & ~POLLOUT) != 0) check(mosquitto_loop_read(client, 1));
  if (mosquitto_want_write(client)) check(mosquitto_loop_write(client, 1));
  check(mosquitto_loop_misc(client));
}

void MqttSession::say_online() { publish(status_topic_, "online", true); }

void MqttSession::leave() {
  publish(status_topic_, std::string(offline), true);
  const auto deadline = Clock::now() + 400ms;
  while (!unacknowledged_.empty() && Clock::now() < deadline) serve(20ms);
  // Without a DISCONNECT the broker publishes the will, in case our `offline` was lost.
  if (unacknowledged_.empty()) check(mosquitto_disconnect(client_.get()));
}

void MqttSession::check(int status) const {
  const int answer = connack_.value_or(CONNACK_ACCEPTED);
  if (answer == CONNACK_REFUSED_BAD_USERNAME_PASSWORD || answer == CONNACK_REFUSED_NOT_AUTHORIZED) {
    throw LoginRefused(fmt::format("{} refused the user name or password", broker_));
  }
  if (answer != CONNACK_ACCEPTED) {
    throw Error(fmt::format("{}: {}", broker_, mosquitto_connack_string(answer)));
  }
  if (status == MOSQ_ERR_SUCCESS) return;
  throw Error(fmt::format("cannot reach {}: {}", broker_,
                          library_error_.empty() ? mosquitto_strerror(status) : library_error_));
}

}  // namespace cutwater::output
