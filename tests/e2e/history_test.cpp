// What an operator finds after a motion: its events, its picture and its clip.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/reloading.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"

namespace cutwater::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// Six seconds. From 1 s to 2.5 s something white is in the right half, and for one frame it is
/// four times as large. A white secret lies in the top left corner all the time.
Footage visit() {
  return {.size = {160, 120},
          .frame_rate = 10,
          .frames = 60,
          .source =
              "color=black:s=160x120:r=10,drawbox=0:0:20:20:white:fill,"
              "drawbox=100:40:20:20:white:fill:enable='between(n,10,24)',"
              "drawbox=100:40:40:40:white:fill:enable='eq(n,19)'"};
}

class History : public testing::Test {
 protected:
  static json list(const RunningDaemon& daemon, const std::string& query) {
    return json::parse(daemon.get("/api/history?" + query).body);
  }

  TempFolder folder;
  const std::string footage = write_footage(folder / "visit.mp4", visit());
  const std::string config = fmt::format(R"(
events: {{file: events.jsonl, snapshots: {{dir: pictures, keep: 1d}}}}
cameras:
  lobby:
    source: {}
    loop: true
    stall_timeout: 60s
    stages:
      - graphcut: {{model: threshold, level: 128, smoothness: 0}}
      - objects
      - redact: {{foreground: false, style: fill, polygons: [[[0, 0], [0.2, 0], [0.2, 0.3], [0, 0.3]]]}}
    zones:
      window: {{polygon: [[0.3, 0], [0.5, 0], [0.5, 1], [0.3, 1]]}}
      door: {{polygon: [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]}}
    outputs:
      - record: {{dir: clips, when: motion, segment: 2s}}
)",
                                         footage);
};

TEST_F(History, AMotionLeavesItsBestPictureAClipAndMetrics) {
  const RunningDaemon daemon(config);
  ASSERT_TRUE(wait_until([&] { return list(daemon, "zone=door").size() >= 2; }));
  const json end = list(daemon, "camera=lobby&zone=door").at(1);
  ASSERT_EQ(end["type"], "motion_end");

  // The whole picture is 160x120, and only the 40x40 of the visitor's largest frame is white.
  const auto picture = daemon.folder.write("picture.jpg", daemon.get(end["snapshot"]).body);
  EXPECT_NEAR(decode(picture).at(0).mean(), 255.0 * 40 * 40 / (160 * 120), 1.5);

  const auto clip = daemon.folder.write("clip.mp4", daemon.get(end["clip"]).body);
  std::vector<double> means;
  for (const auto& frame : decode(clip)) means.push_back(frame.mean());
  ASSERT_GE(means.size(), 30U);
  EXPECT_EQ(std::ranges::count_if(means, [&](double mean) { return mean > means[0] + 2; }), 15);
  EXPECT_EQ(daemon.get(end["clip"].get<std::string>() + "&output=other").status, 404);

  EXPECT_GE(daemon.metric(R"(cutwater_motion_events_total{camera="lobby",zone="door"})"), 1);
  EXPECT_EQ(daemon.metric(R"(cutwater_motion_events_total{camera="lobby",zone="window"})"), 0);
  EXPECT_EQ(daemon.metric("cutwater_mask_trusted"), 1);
  EXPECT_EQ(daemon.metric(R"(cutwater_event_sink_up{sink="file"})"), 1);
  EXPECT_TRUE(wait_until(
      [&] { return daemon.metric(R"(cutwater_zone_area{camera="lobby",zone="door"})") > 0.04; }));
}

TEST_F(History, AMotionsPictureIsNeverFromBeforeARedaction) {
  // The secret is foreground all the time, so the motion lasts until the zone is removed.
  const std::string open = fmt::format(R"(
events: {{snapshots: pictures}}
cameras:
  lobby:
    source: {}
    loop: true
    stall_timeout: 60s
    zones: {{corner: {{polygon: [[0, 0], [0.3, 0], [0.3, 0.3], [0, 0.3]]}}}}
    stages:
      - graphcut: {{model: threshold, level: 128, smoothness: 0}}
)",
                                       footage);
  // A polygon would blank the mask as well.
  const std::string hidden = open + "      - redact: {style: fill, find_people: false}\n";
  RunningDaemon daemon(open);
  ASSERT_TRUE(wait_until([&] { return list(daemon, "zone=corner").size() == 1; }));
  ASSERT_TRUE(reload(daemon, hidden));
  ASSERT_TRUE(daemon.processes("lobby", 3));
  ASSERT_TRUE(reload(daemon, replaced(hidden, "corner", "other")));
  const json end = list(daemon, "zone=corner").at(1);
  const auto picture = daemon.folder.write("picture.jpg", daemon.get(end.at("snapshot")).body);
  EXPECT_LT(decode(picture).at(0).mean({0, 0, 0.1, 0.1}), 20);
}

TEST_F(History, ObjectsAreStreamedFrameByFrame) {
  const RunningDaemon daemon(config);
  RawClient client(daemon.http_port, "GET /api/cameras/lobby/objects HTTP/1.0\r\n\r\n");
  ASSERT_TRUE(client.hears(R"("box":[0.625,0.33333,0.875,0.66667],"area":0.08333333}]})"));
  std::istringstream lines(client.heard().substr(0, client.heard().rfind('\n')));
  std::optional<int> frame;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("data: ")) continue;
    const int number = json::parse(line.substr(6))["frame"];
    EXPECT_EQ(number, frame.value_or(number - 1) + 1);
    frame = number;
  }
}

TEST_F(History, SearchesAnOlderFileAndItsRotatedPart) {
  const auto event = [](const char* time, const char* type) {
    return fmt::format(R"({{"time":"2026-01-02T{}.250Z","camera":"lobby","type":"motion_{}",)"
                       R"("id":"7","zone":"door","area":0.5,"box":[0.0,0.0,1.0,1.0]}})"
                       "\n",
                       time, type);
  };
  folder.write("old.jsonl.1",
               event("13:00:00", "start") + event("13:00:05", "end") + event("14:05:00", "start"));
  const auto file = folder.write("old.jsonl", "{\"time\":\"2026-01-\n" + event("14:05:09", "end"));
  const RunningDaemon daemon(replaced(config, "events.jsonl", file));
  const auto times = [&](const std::string& query) {
    std::vector<std::string> found;
    for (const json& one : list(daemon, query))
      found.push_back(one["time"].get<std::string>().substr(11, 8));
    return found;
  };
  const std::string old = "to=2026-01-03T00:00:00Z";
  EXPECT_THAT(times(old), ElementsAre("13:00:00", "13:00:05", "14:05:00", "14:05:09"));
  EXPECT_THAT(times(old + "&limit=1"), ElementsAre("14:05:09"));
  EXPECT_THAT(times("from=2026-01-02T14:00:05.250+01:00&limit=2"),
              ElementsAre("13:00:05", "14:05:00"));
  EXPECT_THAT(times(old + "&zone=doo"), ElementsAre());
  EXPECT_THAT(times(old + "&camera=door"), ElementsAre());
  EXPECT_EQ(
      list(daemon, old + "&limit=1").at(0)["clip"],
      "/api/cameras/lobby/clip.mp4?from=2026-01-02T14:04:57.250Z&to=2026-01-02T14:05:09.250Z");
}

// That version wrote these files from such a visit, with `record: {segment: 2s}`.
TEST_F(History, PlaysAMotionThatAnEarlierVersionRecorded) {
  const auto old = folder / "old";
  copy(project_file("tests/e2e/written_by_0.1.0"), old);
  const RunningDaemon daemon(
      replaced(replaced(config, "events.jsonl", old / "events.jsonl"), "clips", old));
  const json events = list(daemon, "from=2026-12-29T21:52:54Z&to=2026-12-29T21:53:01Z");
  ASSERT_EQ(events.size(), 4U);
  const auto frames = decode(folder.write("clip.mp4", daemon.get(events[2].at("clip")).body));
  // The motion ends at frame 44, in the third file.
  EXPECT_NEAR(static_cast<double>(frames.size()), 45, 1);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(frames[i].mean() > frames[0].mean() + 2, i >= 10 && i <= 24) << i;
  }
}

TEST_F(History, BadRequestsAreRefusedWithTheirCause) {
  const RunningDaemon daemon(config);
  const std::string clip = "/api/cameras/lobby/clip.mp4?from=2026-01-02T14:05:00Z";
  for (const auto& [path, cause] : std::map<std::string, std::string>{
           {"/api/events?zone=door", "unknown parameter \"zone\""},
           {"/api/history?zones=door", "did you mean \"zone\""},
           {"/api/history?zone=a&zone=b", "only once"},
           {"/api/history?from=2026-01-02T14:05:00", "with its zone"},
           {"/api/history?limit=0", "limit must be"},
           {"/api/cameras/lobby/objects?recent=1", "unknown parameter"},
           {"/api/snapshots/motion_20260102T140500.000Z.jpg?max_side=64", "unknown parameter"},
           {clip, "give from and to"},
           {clip + "&to=2026-01-01T00:00:00Z", "before"},
           {clip + "&to=2026-01-03T00:00:00Z&zone=door", "unknown parameter"}}) {
    const Reply reply = daemon.get(path);
    EXPECT_EQ(reply.status, 400) << path;
    EXPECT_THAT(reply.body, HasSubstr(cause)) << path;
  }
  EXPECT_EQ(daemon.get(clip + "&to=2026-01-03T00:00:00Z").status, 404);

  const std::string name = "motion_20260102T140500.000Z.jpg";
  create_directories(daemon.folder / "pictures/motion");
  daemon.folder.write(name, "outside the folder");
  EXPECT_EQ(daemon.get("/api/snapshots/motion%2F..%2F..%2F" + name).status, 404);
  EXPECT_EQ(daemon.get("/api/snapshots/" + name).status, 404);
}

TEST_F(History, SinksThatFailSaySo) {
  const auto obstacle = folder.write("obstacle", "").string();
  const RunningDaemon daemon(replaced(
      replaced(config, "pictures", obstacle + "/pictures"), "events.jsonl",
      fmt::format("{}/events, mqtt: {{url: 'mqtt://127.0.0.1:{}'}}", obstacle, free_port())));
  EXPECT_TRUE(wait_until([&] { return daemon.metric("cutwater_event_sink_up") == 0; }));
  EXPECT_TRUE(wait_until([&] {
    return daemon.get("/api/event_sinks").body.find("cannot reach") != std::string::npos;
  }));
  EXPECT_EQ(json::parse(daemon.get("/api/event_sinks").body).size(), 3U);
  std::filesystem::remove(obstacle);
  EXPECT_TRUE(wait_until([&] { return daemon.metric("cutwater_event_sink_up") == 2; }));
}

}  // namespace
}  // namespace cutwater::test
