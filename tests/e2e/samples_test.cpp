// The configs that we ship, run with a loopback camera and a temporary folder put in.

#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;
using testing::Not;

/// Faintly chequered ground with a window at the top left. It is empty for 2 s, and then someone
/// crosses its lower half in 2 s. Only the window and the walker have black and white stripes.
std::shared_ptr<const Clip> street() {
  return Clip::make({.size = {160, 120},
                     .frames = 100,
                     .source =
                         "color=s=160x120:r=25,format=yuv420p,geq=cb=128:cr=128:lum='"
                         "if(lt(X,40)*lt(Y,40) + between(X-3.7*(N-50),-24,0)*between(Y,60,110),"
                         "16+219*mod(floor(X/2),2), 100+30*mod(floor(X/4)+floor(Y/4),2))'"});
}

constexpr int step_of_stripes = 150;
constexpr int step_of_chequers = 20;

std::string sample(const std::string& name, const TestCamera& camera) {
  const std::string text = read_file(project_file("configs/" + name));
  return replaced(replaced(text, "rtsp://camera.example/stream1", camera.url()),
                  "/var/lib/cutwater/", "");
}

std::vector<Luma> recorded(const fs::path& folder) {
  std::vector<Luma> frames;
  for (const auto& file : files_in(folder)) {
    std::ranges::move(decode(file), std::back_inserter(frames));
  }
  return frames;
}

Luma snapshot(const RunningDaemon& daemon, const std::string& camera) {
  const Reply reply = daemon.get("/api/cameras/" + camera + "/snapshot.jpg");
  return decode(daemon.folder.write("snapshot.jpg", reply.body)).at(0);
}

std::vector<nlohmann::json> events_of_type(const fs::path& file, const std::string& type) {
  std::vector<nlohmann::json> events;
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (const auto event = nlohmann::json::parse(line); event["type"] == type)
      events.push_back(event);
  }
  return events;
}

TEST(Samples, AreAllValid) {
  int checked = 0;
  for (const auto& file : fs::directory_iterator(project_file("configs"))) {
    if (file.path().extension() != ".yaml") continue;
    const Finished finished = cutwater({"check", file.path()});
    EXPECT_EQ(finished.status, 0) << finished.errors;
    ++checked;
  }
  EXPECT_GE(checked, 4);
}

TEST(Samples, TheDemoServesItsFootageAndAMask) {
  const RunningDaemon daemon(Command{"--config", project_file("configs/demo.yaml")});
  ASSERT_TRUE(wait_until([&] { return daemon.metric("cutwater_foreground_ratio") > 0.001; }));
  EXPECT_EQ(decode(daemon.rtsp_url("demo"), 2).at(1).size, (Size{768, 576}));
  EXPECT_LT(decode(daemon.rtsp_url("demo-mask"), 2).at(1).mean(), 64);
}

TEST(Samples, ThePrivacyRelayNeverShowsTheWindowOrTheWalker) {
  TestCamera camera(street());
  ASSERT_GT(decode(camera.url(), 1).at(0).edges(step_of_stripes), 0.03);
  RunningDaemon daemon(sample("privacy-relay.yaml", camera));

  ASSERT_TRUE(daemon.processes("street", 1));
  std::vector<Luma> seen{snapshot(daemon, "street")};
  std::ranges::move(decode(daemon.rtsp_url("street"), 100), std::back_inserter(seen));
  camera.stop();
  ASSERT_TRUE(wait_until([&] { return daemon.metric("cutwater_camera_up") == 0; }));
  camera.start();
  ASSERT_TRUE(daemon.processes("street", 75));
  // On a slow machine, the person detector may not have answered yet.
  ASSERT_TRUE(wait_until([&] {
    return seen.emplace_back(snapshot(daemon, "street")).edges(step_of_chequers, {0.5, 0, 1, 0.3}) >
           0.15;
  }));
  ASSERT_TRUE(daemon.processes("street", 5));
  ASSERT_EQ(daemon.stop(), 0);

  const auto clips = recorded(daemon.folder / "street");
  EXPECT_GT(clips.size(), 100U);
  seen.insert(seen.end(), clips.begin(), clips.end());
  for (std::size_t i = 0; i < seen.size(); ++i) EXPECT_EQ(seen[i].edges(step_of_stripes), 0) << i;
  EXPECT_TRUE(std::ranges::any_of(clips, [](const Luma& frame) {
    return frame.edges(step_of_chequers, {0.5, 0, 1, 0.3}) > 0.15;
  })) << "the empty ground should show once it is learned";
}

TEST(Samples, TheMotionSensorReportsAndRecordsTheWalker) {
  const int port = free_port();
  const TempFolder folder;
  const Subprocess broker(
      {MOSQUITTO_PROGRAM, "-c",
       folder.write("mosquitto.conf", fmt::format("user root\nlistener {} 127.0.0.1\n"
                                                  "allow_anonymous true\n",
                                                  port))});
  ASSERT_TRUE(wait_until([&] { return is_listening(port); })) << broker.errors();
  const Subprocess subscriber(
      {"mosquitto_sub", "-h", "127.0.0.1", "-p", std::to_string(port), "-v", "-t", "cutwater/#"});
  const auto hears = [&](const std::string& text) {
    return wait_until([&] { return subscriber.output().find(text) != std::string::npos; });
  };

  const TestCamera camera(street());
  RunningDaemon daemon(
      replaced(sample("motion-sensor.yaml", camera), "1883", std::to_string(port)));
  ASSERT_TRUE(hears("cutwater/yard/zones/door ON"));
  ASSERT_TRUE(hears("motion_end"));
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(hears(" offline"));

  const auto starts = events_of_type(daemon.folder / "events.jsonl", "motion_start");
  const auto ends = events_of_type(daemon.folder / "events.jsonl", "motion_end");
  ASSERT_THAT(starts, Not(IsEmpty()));
  ASSERT_EQ(ends.size(), starts.size());
  EXPECT_EQ(ends[0]["id"], starts[0]["id"]);
  for (const auto& start : starts) EXPECT_EQ(start["zone"], "door");
  EXPECT_NEAR(starts[0]["box"][1].get<double>(), 0.5, 0.1);
  EXPECT_TRUE(std::ranges::any_of(recorded(daemon.folder / "yard"), [](const Luma& frame) {
    return frame.edges(step_of_stripes, {0.5, 0.5, 0.9, 1}) > 0.05;
  }));
}

}  // namespace
}  // namespace cutwater::test
