#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/events/camera_events.hpp"
#include "output/events/mqtt_publisher.hpp"
#include "tests/output/rig.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using namespace output;
using testing::HasSubstr;

class Mqtt : public testing::Test {
 protected:
  /// Starts mosquitto with these lines after its listener's. It keeps nothing between runs.
  void start_broker(const std::string& lines = "allow_anonymous true") {
    broker.reset();
    // Without `user`, a broker that root starts becomes a user who cannot read these files.
    const auto config = folder.write(
        "mosquitto.conf",
        fmt::format("user root\nlog_type all\nlistener {} 127.0.0.1\n{}\n", settings.port, lines));
    broker.emplace(Command{MOSQUITTO_PROGRAM, "-c", config});
    ASSERT_TRUE(wait_until([&] { return is_listening(settings.port); })) << broker->errors();
  }

  /// Prints each message as `TOPIC PAYLOAD`.
  Command subscriber(const std::string& topic = "cutwater/#") const {
    return {
        "mosquitto_sub", "-h", "127.0.0.1", "-p", std::to_string(settings.port), "-v", "-t", topic};
  }

  static bool hears(const Subprocess& listener, const std::string& text) {
    return wait_until([&] { return listener.output().find(text) != std::string::npos; });
  }

  /// Waits until a new subscriber is told this.
  bool retains(const std::string& topic, const std::string& payload) const {
    Command once = subscriber(topic);
    once.insert(once.end(), {"--retained-only", "-C", "1", "-W", "1"});
    return wait_until([&] { return run(once).output == topic + ' ' + payload + '\n'; });
  }

  bool broker_logs(const std::string& text) const {
    return wait_until([&] { return broker->errors().find(text) != std::string::npos; });
  }

  static void start_motion(CameraEvents& camera) {
    camera.on_result({.findings = Findings{.trusted = true, .zones = {{1}}}});
  }

  TempFolder folder;
  MqttSettings settings{.host = "127.0.0.1", .port = free_port(), .instance = "box"};
  const std::vector<Zone> zones{{.name = "door", .min_duration = {}}};
  std::optional<Subprocess> broker;
};

TEST_F(Mqtt, PublishesEventsAndRetainsZonesAndStatus) {
  start_broker();
  const Subprocess listener(subscriber());
  {
    EventHub hub({.mqtt = settings});
    CameraEvents camera("lobby", zones, hub);
    ASSERT_TRUE(hears(listener, "cutwater/status/box online"));
    EXPECT_TRUE(retains("cutwater/lobby/zones/door", "OFF"));
    start_motion(camera);
    EXPECT_TRUE(hears(listener, R"(cutwater/lobby/events {"time":)"));
    EXPECT_TRUE(retains("cutwater/lobby/zones/door", "ON"));
  }
  EXPECT_TRUE(hears(listener, "motion_end"));
  EXPECT_TRUE(retains("cutwater/lobby/zones/door", "OFF"));
  EXPECT_TRUE(retains("cutwater/status/box", "offline"));
}

TEST_F(Mqtt, LeavesOfflineAsItsLastWill) {
  start_broker();
  const EventHub hub({.mqtt = settings});
  ASSERT_TRUE(broker_logs("Will message specified (7 bytes) (r1, q1)"));
  EXPECT_TRUE(broker_logs("\tcutwater/status/box"));
}

TEST_F(Mqtt, ARestartedBrokerIsToldTheStatesAgain) {
  start_broker();
  EventHub hub({.mqtt = settings});
  CameraEvents camera("lobby", zones, hub);
  start_motion(camera);
  ASSERT_TRUE(retains("cutwater/lobby/zones/door", "ON"));
  start_broker();
  EXPECT_TRUE(retains("cutwater/lobby/zones/door", "ON"));
  EXPECT_TRUE(retains("cutwater/status/box", "online"));
}

TEST_F(Mqtt, WhileTheBrokerIsDownTheNewestEventsWaitAndTheRestAreCounted) {
  EventHub hub({.mqtt = settings});
  const int count = MqttPublisher::queued_messages + 7;
  for (int i = 0; i < count; ++i) hub.publish({.camera = std::to_string(i)});
  EXPECT_EQ(hub.dropped().mqtt, 7);
  start_broker();
  ASSERT_TRUE(broker_logs(fmt::format("'cutwater/{}/events'", count - 1)));
  const std::string log = broker->errors();
  EXPECT_NE(log.find("'cutwater/7/events'"), std::string::npos);
  EXPECT_EQ(log.find("'cutwater/6/events'"), std::string::npos);
}

TEST_F(Mqtt, ANewConfigurationLogsInOverTls) {
  const TestCertificate certificate = make_certificate(folder);
  const auto passwords = folder / "passwords";
  output_of({"mosquitto_passwd", "-c", "-b", passwords, "me", "p@ss w/rd"});
  start_broker(fmt::format("certfile {}\nkeyfile {}\npassword_file {}", certificate.file.string(),
                           certificate.key.string(), passwords.string()));
  settings.tls = true;
  settings.user = "me";

  settings.password = "p@ss w/rd";
  settings.ca_file = make_certificate(folder, "stranger").file;
  EventHub hub({.mqtt = settings});
  ASSERT_TRUE(broker_logs("alert unknown ca")) << broker->errors();

  settings.password = "wrong";
  settings.ca_file = certificate.file;
  hub.configure({.mqtt = settings});
  ASSERT_TRUE(broker_logs("not authorised")) << broker->errors();
  EXPECT_THAT(broker->errors(), testing::Not(HasSubstr("PUBLISH")));

  hub.publish({.camera = "lobby"});  // It waits for the login to be mended.
  settings.password = "p@ss w/rd";
  hub.configure({.mqtt = settings});
  EXPECT_TRUE(broker_logs("'cutwater/lobby/events'"));
}

}  // namespace
}  // namespace cutwater::test
