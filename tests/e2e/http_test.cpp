#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/curl.hpp"
#include "tests/e2e/luma.hpp"
#include "tests/e2e/private_network.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Http : public testing::Test {
 protected:
  /// The source is white; the mask is all foreground, and the picture then turns black.
  std::string config(const std::string& more = "") const {
    return fmt::format(R"(
cameras:
  lobby:
    source: {}
    max_fps: 10
    stall_timeout: 60s
    stages: [graphcut: {{model: threshold, level: 100}}, adjust: {{gain: 0}}]
    outputs: [rtsp, record: {{dir: clips}}]
{})",
                       camera.url(), more);
  }

  TestCamera camera{Clip::make({.size = {160, 120}, .frames = 10, .source = "color=white"})};
};

TEST_F(Http, MetricsAreCompleteAndAddUp) {
  const RunningDaemon daemon(config());
  ASSERT_TRUE(
      wait_until([&] { return daemon.metric("cutwater_output_latency_seconds_count") > 5; }));
  const std::string metrics = daemon.get("/metrics").body;

  EXPECT_THAT(daemon.get("/metrics", {{"Accept-Encoding", "br"}, {"Range", "bytes=0-0"}}).body,
              HasSubstr("cutwater_build_info"));

  const auto lint = run({"promtool", "check", "metrics"}, {daemon.folder.write("m", metrics)});
  EXPECT_EQ(lint.status, 0) << lint.output << lint.errors;

  const auto sum = [&](const std::string& series) { return sum_of(metrics, "cutwater_" + series); };
  EXPECT_EQ(sum("frames_received_total"),
            sum("frames_processed_total") + sum("frames_dropped_total") + sum("frames_in_flight"));
  EXPECT_GE(sum("frames_in_flight"), 0);
  for (const char* series :
       {R"(frames_dropped_total{camera="lobby",reason="rate"})",
        R"(frame_latency_seconds_sum{camera="lobby"})",
        R"(output_latency_seconds_sum{camera="lobby",output="record"})",
        R"(camera_up{camera="lobby"})", R"(foreground_ratio{camera="lobby"})",
        R"(camera_info{camera="lobby",codec="h264",decoder=)", "build_info{version="}) {
    EXPECT_GT(sum(series), 0) << series;
  }
  for (const char* series :
       {R"(frame_latency_seconds_bucket{camera="lobby",le="0.005"})",
        R"(frame_latency_seconds_bucket{camera="lobby",le="0.02"})",
        R"(output_errors_total{camera="lobby",output="rtsp"})",
        R"(output_dropped_total{camera="lobby",output="record"})",
        R"(camera_reconnects_total{camera="lobby"})", R"(events_dropped_total{sink="mqtt"})"}) {
    EXPECT_GE(sum(series), 0) << series;
  }
  for (const char* stage : {"decode", "queue", "graphcut", "adjust", "encode"}) {
    EXPECT_THAT(metrics, HasSubstr(fmt::format("stage=\"{}\"", stage)));
  }
}

TEST_F(Http, ListsCamerasAndShowsTheirProcessedPictures) {
  const RunningDaemon daemon(config());
  ASSERT_TRUE(daemon.processes("lobby", 3));

  const auto lobby = nlohmann::json::parse(daemon.get("/api/cameras").body).at(0);
  EXPECT_EQ(lobby["name"], "lobby");
  EXPECT_EQ(lobby["state"], "up");
  EXPECT_EQ(lobby["width"], 160);
  EXPECT_GT(lobby["fps"], 0);
  EXPECT_EQ(lobby["outputs"][0]["url"], daemon.rtsp_url("lobby"));

  const auto snapshot = [&](const std::string& query) {
    const Reply reply = daemon.get("/api/cameras/lobby/snapshot.jpg" + query);
    return decode(daemon.folder.write("snapshot.jpg", reply.body)).at(0);
  };
  EXPECT_NEAR(snapshot("").mean(), 0, 2);
  EXPECT_NEAR(snapshot("?view=mask").mean(), 255, 2);
  EXPECT_EQ(daemon.get("/api/cameras/lobby/snapshot.jpg?view=raw").status, 400);
  EXPECT_EQ(daemon.get("/api/cameras/attic/snapshot.jpg").status, 404);
}

TEST_F(Http, ShrinksASnapshotOnRequest) {
  const RunningDaemon daemon(config());
  ASSERT_TRUE(daemon.processes("lobby", 1));
  const std::string path = "/api/cameras/lobby/snapshot.jpg?max_side=";
  const auto file = daemon.folder.write("small.jpg", daemon.get(path + "50").body);
  EXPECT_THAT(stream_of(file, "width,height"), testing::StartsWith("40,30"));
  for (const char* bad : {"0", "wide", ""}) EXPECT_EQ(daemon.get(path + bad).status, 400) << bad;
}

TEST_F(Http, AStreamOutlastsAnOutageAndEndsWithItsCamera) {
  const RunningDaemon daemon(config());
  ASSERT_TRUE(daemon.processes("lobby", 1));
  const auto url =
      fmt::format("http://127.0.0.1:{}/api/cameras/lobby/stream.mjpeg", daemon.http_port);
  Player picture(url, {"-f", "mpjpeg"});
  const Player mask(url + "?view=mask", {"-f", "mpjpeg"});
  EXPECT_TRUE(picture.shows(0));
  EXPECT_TRUE(mask.shows(255));

  camera.stop();
  ASSERT_TRUE(wait_until([&] { return daemon.metric("cutwater_camera_up") == 0; }));
  EXPECT_EQ(daemon.get("/api/cameras/lobby/stream.mjpeg").status, 503);
  camera.start();
  EXPECT_TRUE(picture.plays());

  ASSERT_EQ(post_reload(daemon, replaced(config(), "lobby", "attic")).status, 200);
  EXPECT_TRUE(picture.process.wait());
}

TEST_F(Http, EventsAreStreamedAndCanBeCaughtUpOn) {
  const RunningDaemon daemon(config("  attic: {stall_timeout: 60s, source: " + camera.url() + "}"));
  const auto follow = [&](const std::string& query, const std::string& headers = "") {
    return RawClient(daemon.http_port, get_request("/api/events" + query, headers));
  };
  RawClient lobby = follow("?camera=lobby&recent=10");
  ASSERT_TRUE(lobby.hears("motion_start"));
  ASSERT_TRUE(daemon.processes("attic", 1));
  RawClient all = follow("");
  ASSERT_TRUE(all.hears("Content-Type: text/event-stream"));

  camera.stop();
  ASSERT_TRUE(all.hears(R"("camera":"attic","type":"camera_down"})"
                        "\n\n"));
  ASSERT_TRUE(lobby.hears("camera_down"));
  EXPECT_THAT(all.heard(), Not(HasSubstr("camera_up")));
  EXPECT_THAT(lobby.heard(), AllOf(HasSubstr("camera_up"), Not(HasSubstr("attic"))));

  const std::string first_id = lobby.heard().substr(lobby.heard().find("\nid: ") + 5, 16);
  RawClient resumed = follow("?camera=lobby", "Last-Event-ID: " + first_id + "\r\n");
  ASSERT_TRUE(resumed.hears("camera_down"));
  EXPECT_THAT(resumed.heard(), AllOf(HasSubstr("motion_start"), Not(HasSubstr("camera_up"))));

  RawClient latest = follow("?camera=attic&recent=1");
  ASSERT_TRUE(latest.hears("camera_down"));
  EXPECT_THAT(latest.heard(), Not(HasSubstr("camera_up")));
}

TEST_F(Http, EventsComeInChunksToClientsThatKnowThem) {
  const RunningDaemon daemon(config());
  const auto url = fmt::format("http://127.0.0.1:{}/api/events?recent=10", daemon.http_port);
  for (const std::string version : {"1.0", "1.1"}) {
    const Subprocess client({"curl", "-siN", "--noproxy", "*", "--http" + version, url});
    ASSERT_TRUE(
        wait_until([&] { return client.output().find("motion_start") != std::string::npos; }));
    EXPECT_THAT(client.output(), HasSubstr("\r\n\r\n:\n\nid: "));
    EXPECT_EQ(client.output().find("chunked") != std::string::npos, version == "1.1");
  }
}

TEST_F(Http, OnlyAPostReloadsAndARefusalSaysWhy) {
  const RunningDaemon daemon(config());
  EXPECT_EQ(daemon.get("/api/reload").status, 405);
  const Reply refused = post_reload(daemon, config("htpp: {}"));
  EXPECT_EQ(refused.status, 400);
  EXPECT_THAT(refused.body, HasSubstr("htpp"));

  daemon.folder.write("config.yaml", replaced(config(), "lobby", "attic"));
  RawClient with_body(
      daemon.http_port,
      "POST /api/reload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}");
  EXPECT_TRUE(with_body.hears("200 OK"));
  EXPECT_THAT(daemon.get("/api/cameras").body, HasSubstr("attic"));
}

TEST_F(Http, NamesAnRtspServerOnEveryAddressAsTheClientKnowsIt) {
  in_private_network([&] {
    const TempFolder folder;
    const auto file =
        folder.write("config.yaml", config("auth: none\nrtsp: {listen: '0.0.0.0:8554'}"));
    const Subprocess daemon({CUTWATER_PROGRAM, "run", "--config", file});
    ASSERT_TRUE(wait_until([] { return is_listening(9780); }));
    EXPECT_TRUE(wait_until([] {
      return curl({"-H", "Host: 127.0.0.7", "http://127.0.0.1:9780/api/cameras"})
                 .body.find("rtsp://127.0.0.7:8554/lobby") != std::string::npos;
    }));
  });
}

}  // namespace
}  // namespace cutwater::test
