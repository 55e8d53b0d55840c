#include <csignal>
#include <fstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "output/events/camera_events.hpp"
#include "output/events/mqtt_spool.hpp"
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

  /// All the topics that the broker retains, and their payloads.
  std::map<std::string, std::string> retained() const {
    Command all = subscriber("#");
    all.insert(all.end(), {"--retained-only", "-W", "1", "-T", "cutwater/+/snapshot"});
    std::map<std::string, std::string> values;
    std::istringstream lines(run(all).output);
    for (std::string topic; lines >> topic >> std::ws;) std::getline(lines, values[topic]);
    return values;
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
    hub.keep_only({"lobby"}, {});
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
  hub.keep_only({"lobby"}, {});
  start_motion(camera);
  ASSERT_TRUE(retains("cutwater/lobby/zones/door", "ON"));
  start_broker();
  EXPECT_TRUE(retains("cutwater/lobby/zones/door", "ON"));
  EXPECT_TRUE(retains("cutwater/status/box", "online"));
}

TEST_F(Mqtt, OnlineComesAfterEveryRetainedValue) {
  start_broker();
  EventHub hub({.mqtt = settings});
  ASSERT_TRUE(broker_logs("Sending CONNACK"));
  std::set<std::string> cameras;  // Their values do not all fit in flight at once.
  for (int i = 0; i < 50; ++i) hub.set_zones(*cameras.insert(std::to_string(i)).first, {"door"});
  hub.keep_only(cameras, {});
  const auto expect_online_last = [&] {
    ASSERT_TRUE(broker_logs("'cutwater/status/box'"));
    const std::string log = broker->errors();
    const std::string before = log.substr(0, log.find("'cutwater/status/box'"));
    for (const std::string& camera : cameras) {
      ASSERT_NE(before.find("'cutwater/" + camera + "/zones/door'"), std::string::npos) << camera;
    }
  };
  expect_online_last();
  start_broker();
  expect_online_last();
}

TEST_F(Mqtt, WaitingEventsFollowACorrectedAddress) {
  start_broker();
  MqttSettings mistaken = settings;
  mistaken.port = free_port();
  EventHub hub({.mqtt = mistaken}, {}, {folder / "state"});
  hub.publish({.camera = "lobby"});
  hub.configure({.mqtt = settings});
  EXPECT_TRUE(broker_logs("'cutwater/lobby/events'"));
}

TEST_F(Mqtt, ARestartUnderOtherNamesTakesOverOnlyItsOwnWaitingEvents) {
  const auto start = [&](const MqttSettings& as, const std::string& camera) {
    auto hub = std::make_unique<EventHub>(EventSettings{.mqtt = as}, nullptr,
                                          RestartContext{folder / "state", "", {camera}});
    hub->set_zones(camera, {});
    return hub;
  };
  const auto elsewhere = [port = free_port()](const std::string& instance) {
    return MqttSettings{.host = "127.0.0.1", .port = port, .instance = instance};
  };
  const auto running = start(elsewhere("running"), "lobby");
  running->publish({.camera = "of-a-running-daemon"});
  start(elsewhere("stopped"), "attic")->publish({.camera = "of-another-daemon"});
  {
    const auto overlapping = start(elsewhere("overlapping"), "cellar");
    overlapping->set_zones("lobby", {});
    overlapping->publish({.camera = "of-an-overlapping-daemon"});
  }
  {
    const auto old = start(elsewhere("old-name"), "removed");
    old->set_zones("lobby", {});
    old->keep_only({"lobby"}, {});
    old->publish({.camera = "lobby"});
  }
  start_broker();
  const auto renamed = start(settings, "lobby");
  renamed->publish({.camera = "last"});
  ASSERT_TRUE(broker_logs("'cutwater/last/events'"));
  EXPECT_THAT(broker->errors(), HasSubstr("'cutwater/lobby/events'"));
  EXPECT_THAT(broker->errors(), testing::Not(HasSubstr("daemon/events")));
  EXPECT_TRUE(wait_until([&] { return files_in(folder / "state").size() == 4; }));
}

TEST_F(Mqtt, EventsOfADaemonThatWasStillStoppingAreSentToo) {
  start_broker();
  const auto outbox = std::make_shared<MqttOutbox>();
  outbox->add_event("cutwater/lobby/events", "{}");
  std::optional<MqttSpool> stopping(std::in_place, folder / "state", settings, outbox,
                                    std::set<std::string>{});
  const EventHub hub({.mqtt = settings}, {}, {folder / "state"});
  stopping.reset();
  EXPECT_TRUE(broker_logs("'cutwater/lobby/events'"));
}

TEST_F(Mqtt, WhileTheBrokerIsDownTheNewestEventsWaitAndTheRestAreCounted) {
  EventHub hub({.mqtt = settings});
  const int count = MqttOutbox::capacity + 7;
  for (int i = 0; i < count; ++i) hub.publish({.camera = std::to_string(i)});
  EXPECT_EQ(hub.sinks().at(1).dropped, 7);
  start_broker();
  ASSERT_TRUE(broker_logs(fmt::format("'cutwater/{}/events'", count - 1)));
  const std::string log = broker->errors();
  EXPECT_NE(log.find("'cutwater/7/events'"), std::string::npos);
  EXPECT_EQ(log.find("'cutwater/6/events'"), std::string::npos);
}

TEST_F(Mqtt, ACameraIsAvailableOnlyWhileItIsUp) {
  start_broker();
  EventHub hub({.mqtt = settings});
  std::optional<CameraEvents> camera(std::in_place, "lobby", zones, hub);
  EXPECT_TRUE(retains("cutwater/lobby/available", "offline"));
  for (const bool up : {true, false, true}) {
    camera->set_up(up);
    EXPECT_TRUE(retains("cutwater/lobby/available", up ? "online" : "offline"));
  }
  camera.reset();
  EXPECT_TRUE(retains("cutwater/lobby/available", "offline"));
}

TEST_F(Mqtt, WaitingEventsSurviveARestartOrACrashAndAreSentOnce) {
  const auto run_with = [&](const std::string& state, const std::string& camera) {
    auto hub = std::make_unique<EventHub>(EventSettings{.mqtt = settings}, nullptr,
                                          RestartContext{folder / state});
    hub->publish({.camera = camera});
    return hub;
  };
  run_with("state", "first");
  {
    // A copy of the folder, taken while the hub runs, is what a crash would leave.
    const auto hub = run_with("state", "second");
    const auto spool = files_in(folder / "state").at(0);
    ASSERT_TRUE(wait_until(
        [&] { return read_file(spool / "events").find("second") != std::string::npos; }));
    const auto copy = folder / "crashed" / spool.filename();
    create_directories(copy);
    std::ofstream(copy / "events") << read_file(spool / "events") << "cutwater/torn/events {";
  }
  start_broker();
  {
    const auto hub = run_with("crashed", "third");
    ASSERT_TRUE(broker_logs("'cutwater/third/events'"));
  }
  const auto hub = run_with("crashed", "fourth");
  ASSERT_TRUE(broker_logs("'cutwater/fourth/events'"));
  const std::string log = broker->errors();
  for (const char* topic : {"/first/events", "/second/events"}) {
    EXPECT_LT(log.find(topic), log.find("/third/events")) << topic;
    EXPECT_EQ(log.find(topic), log.rfind(topic)) << topic;
  }
  EXPECT_THAT(log, testing::Not(HasSubstr("torn")));
}

TEST_F(Mqtt, AConnectionThatBrokeOnOurSideCannotLeaveOfflineBehind) {
  start_broker();
  // The link stays open towards the broker, which therefore notices nothing when it is frozen.
  MqttSettings linked = settings;
  linked.port = free_port();
  std::optional<Subprocess> link(
      Command{"socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1,reuseaddr", linked.port),
              fmt::format("TCP:127.0.0.1:{}", settings.port)});
  EventHub hub({.mqtt = linked});
  hub.keep_only({}, {});
  ASSERT_TRUE(retains("cutwater/status/box", "online"));
  link->signal(SIGSTOP);
  hub.configure({.mqtt = settings});
  hub.keep_only({}, {});
  ASSERT_TRUE(broker_logs("already connected, closing old connection"));
  link.reset();
  EXPECT_EQ(retained()["cutwater/status/box"], "online");
}

TEST_F(Mqtt, HomeAssistantIsToldOfEachCameraUntilItIsRemoved) {
  start_broker();
  settings.home_assistant = true;
  const RestartContext restart{folder / "state"};
  {
    EventHub hub({.mqtt = settings}, {}, restart);
    CameraEvents lobby("lobby.1", zones, hub);
    const CameraEvents attic("attic", zones, hub);
    const CameraEvents moved("moved", zones, hub);
    hub.keep_only({"lobby.1", "attic", "moved"}, {});
    lobby.set_up(true);
    Result result = result_of(flat_picture(small, 100), 0);
    result.findings = Findings{.trusted = true, .zones = {{1}}};
    lobby.on_result(result);
    lobby.set_up(false);
    ASSERT_TRUE(broker_logs("'cutwater/lobby.1/snapshot'"));
  }
  Command picture = subscriber("cutwater/lobby.1/snapshot");
  std::erase(picture, "-v");
  picture.insert(picture.end(), {"-C", "1", "-N"});
  EXPECT_EQ(stream_of(folder.write("last.jpg", output_of(picture)), "width"), "160");

  const auto before = retained();
  std::multiset<std::string> kinds;
  for (const auto& [topic, payload] : before) {
    if (!topic.starts_with("homeassistant/")) continue;
    // Home Assistant's own pattern for discovery topics.
    EXPECT_THAT(
        topic, testing::MatchesRegex("homeassistant/[a-z_]+/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config"));
    const auto entity = nlohmann::json::parse(payload);
    if (entity["device"]["name"] != "lobby.1") continue;
    const std::string source = entity.value("state_topic", entity.value("image_topic", ""));
    kinds.insert(entity.value("device_class", "image") + ' ' + source);
    for (const auto& entry : entity["availability"]) EXPECT_TRUE(before.contains(entry["topic"]));
    EXPECT_EQ(entity["availability"].size(), source.ends_with("door") ? 2U : 1U);
  }
  EXPECT_THAT(kinds, testing::ElementsAre("connectivity cutwater/lobby.1/available",
                                          "image cutwater/lobby.1/snapshot",
                                          "motion cutwater/lobby.1/zones/door"));

  // Cameras and zones that left the config while the daemon was stopped.
  EventHub hub({.mqtt = settings}, {}, restart);
  const CameraEvents attic("attic", {{.name = "hatch"}}, hub);
  hub.keep_only({"attic"}, {"moved"});
  const auto count_of = [&](const std::string& word) {
    return std::ranges::count_if(
        retained(), [&](const auto& entry) { return entry.first.find(word) != std::string::npos; });
  };
  EXPECT_TRUE(wait_until([&] { return count_of("lobby") == 0; }));
  EXPECT_TRUE(broker_logs("'cutwater/lobby.1/snapshot', ... (0 bytes)"));
  EXPECT_EQ(count_of("hatch"), 2);
  EXPECT_EQ(count_of("door"), 2) << "only the camera that moved to another instance keeps it";
}

TEST_F(Mqtt, APictureFromBeforeAChangeOfStagesIsNeverSent) {
  settings.home_assistant = true;
  EventHub hub({.mqtt = settings});
  CameraEvents lobby("lobby", zones, hub), attic("attic", zones, hub);
  const auto motion = [](CameraEvents& camera) {
    camera.set_up(true);
    Result result = result_of(flat_picture(small, 100), 0);
    result.findings = Findings{.trusted = true, .zones = {{1}}};
    camera.on_result(result);
    camera.set_up(false);
  };
  motion(lobby);
  lobby.suspend_pictures();
  motion(lobby);
  attic.suspend_pictures();
  attic.resume_pictures();
  motion(attic);
  hub.keep_only({"lobby", "attic"}, {});
  start_broker();
  ASSERT_TRUE(broker_logs("'cutwater/attic/snapshot'"));
  ASSERT_TRUE(retains("cutwater/status/box", "online"));
  EXPECT_THAT(broker->errors(), testing::Not(HasSubstr("'cutwater/lobby/snapshot'")));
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
