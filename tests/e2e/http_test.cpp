#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

class Http : public testing::Test {
 protected:
  /// The source is white; the mask is all foreground, and the picture then turns black.
  std::string config(const std::string& more = "") const {
    return fmt::format(R"(
cameras:
  lobby:
    source: {}
    max_fps: 10
    stages: [graphcut: {{model: threshold, level: 100}}, adjust: {{gain: 0}}]
    outputs: [rtsp, record: {{dir: clips}}]
{})",
                       camera_.url(), more);
  }

 private:
  TestCamera camera_{Clip::make({.size = {160, 120}, .frames = 10, .source = "color=white"})};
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

TEST_F(Http, AuthGuardsRtspAndAllButTheHealthChecks) {
  const RunningDaemon daemon(config("auth: {user: viewer, password: sesame}"));
  EXPECT_EQ(daemon.get("/healthz").status, 200);
  for (const char* path : {"/metrics", "/api/cameras", "/api/cameras/lobby/snapshot.jpg", "/"}) {
    EXPECT_EQ(daemon.get(path).status, 401) << path;
    EXPECT_EQ(daemon.get(path, {{"Authorization", "Basic dmlld2VyOnNlc2FtYQ=="}}).status, 401);
  }
  EXPECT_EQ(daemon.get("/metrics", {{"Authorization", "Basic dmlld2VyOnNlc2FtZQ=="}}).status, 200);

  EXPECT_THAT(run({"ffprobe", daemon.rtsp_url("lobby")}).errors, HasSubstr("401"));
  EXPECT_EQ(decode(daemon.rtsp_url("lobby", "viewer:sesame"), 2).size(), 2U);
}

TEST_F(Http, WithoutAuthTheApiAnswersOnlyToKnownNames) {
  const RunningDaemon daemon(config("http: {hosts: [Box.example]}"));
  for (const char* host : {"box.example:9780", "localhost", "127.0.0.1:1", "[::1]:9780"}) {
    EXPECT_EQ(daemon.get("/api/cameras", {{"Host", host}}).status, 200) << host;
  }
  EXPECT_EQ(daemon.get("/api/cameras", {{"Host", "other.example"}}).status, 403);
  EXPECT_EQ(daemon.get("/metrics", {{"Host", "other.example"}}).status, 200);
}

}  // namespace
}  // namespace cutwater::test
