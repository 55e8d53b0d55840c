#include <cmath>
#include <fstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "tests/e2e/reloading.hpp"
#include "tests/support/player.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A config whose cameras all read `source`, and outlast a busy machine.
std::string config_of(const TestCamera& source, const std::string& cameras,
                      const std::string& rest = "") {
  return fmt::format("defaults: {{source: '{}', stall_timeout: 60s}}\ncameras: {{{}}}\n{}",
                     source.url(), cameras, rest);
}

/// Black, but white in the left quarter.
std::shared_ptr<const Clip> stripe() {
  return Clip::make({.size = {160, 120},
                     .frame_rate = 10,
                     .frames = 10,
                     .source = "color=black:s=160x120,drawbox=0:0:40:120:white:t=fill"});
}

template <class Read>
bool comes_to_hold(const Read& read, const std::string& text) {
  return wait_until([&] { return read().find(text) != std::string::npos; });
}

TEST(Reload, AViewerLosesNoFrameWhileAllElseChanges) {
  const TestCamera camera(Clip::make(numbered_footage()));
  RunningDaemon daemon(config_of(camera, "a: {outputs: [rtsp]}"));
  ASSERT_TRUE(daemon.processes("a", 1));
  const Player viewer(daemon.rtsp_url("a"));
  for (const char* cameras : {"a: {outputs: [rtsp]}, b: {outputs: [rtsp]}",
                              "a: {outputs: [record: {dir: one}, rtsp]}, b: {max_fps: 5}",
                              "a: {outputs: [record: {dir: two}, rtsp], stages: [median]}",
                              "a: {outputs: [rtsp], stages: [gaussian]}"}) {
    ASSERT_TRUE(viewer.plays(10));
    ASSERT_TRUE(reload(daemon, config_of(camera, cameras))) << cameras;
    ASSERT_TRUE(daemon.processes("a", 15));
  }
  ASSERT_TRUE(viewer.plays(10));
  EXPECT_TRUE(are_consecutive(viewer.levels())) << testing::PrintToString(viewer.levels());
  EXPECT_EQ(daemon.metric(R"(cutwater_frames_dropped_total{camera="a")"), 0);
  EXPECT_THAT(daemon.get("/metrics").body, Not(HasSubstr(R"(output="record")")));
  for (const char* folder : {"one", "two"}) {
    const auto levels = levels_in(files_in(daemon.folder / folder).at(0));
    EXPECT_TRUE(!levels.empty() && are_consecutive(levels)) << folder;
  }
  EXPECT_EQ(daemon.stop(), 0);
}

TEST(Reload, TwoCamerasSwapTheirPaths) {
  const TestCamera camera(stripe());
  const auto config = [&](const char* plain, const char* inverted) {
    return config_of(camera, fmt::format("a: {{outputs: [rtsp: {{path: {}}}]}}, b: {{outputs: "
                                         "[rtsp: {{path: {}}}], stages: [adjust: {{gain: -1, "
                                         "offset: 255}}]}}",
                                         plain, inverted));
  };
  RunningDaemon daemon(config("x", "y"));
  ASSERT_TRUE(daemon.processes("a", 1) && daemon.processes("b", 1));
  ASSERT_TRUE(reload(daemon, config("y", "x")));
  EXPECT_TRUE(Player(daemon.rtsp_url("y")).shows(235));
  EXPECT_TRUE(Player(daemon.rtsp_url("x")).shows(16));
  EXPECT_EQ(camera.connections(), 2);
}

TEST(Reload, WhatIsRemovedEndsItsMotionAndLeavesNoSeriesOrRetainedState) {
  const TempFolder folder;
  const int port = free_port();
  const Subprocess broker(
      {MOSQUITTO_PROGRAM, "-c",
       folder.write("conf", fmt::format("listener {} 127.0.0.1\nallow_anonymous true\n", port))});
  ASSERT_TRUE(wait_until([&] { return is_listening(port); }));
  const auto retains_only = [&](const std::string& lines) {
    const Command ask{"mosquitto_sub",      "-h", "127.0.0.1", "-p",
                      std::to_string(port), "-v", "-t",        "cutwater/+/zones/+",
                      "--retained-only",    "-W", "1"};
    return wait_until([&] { return run(ask).output == lines; });
  };

  const TestCamera camera(stripe());
  const auto config = [&](const std::string& cameras, const char* file) {
    return config_of(
        camera, replaced(cameras, "CUT", "stages: [graphcut: {model: threshold, level: 128}]"),
        fmt::format("events: {{file: {}, mqtt: {{url: 'mqtt://127.0.0.1:{}'}}}}", file, port));
  };
  RunningDaemon daemon(config("stays: {CUT, zones: {door: {}, gate: {}}}, goes: {CUT}", "first"));
  const auto count = [&](const char* file, const std::string& text) {
    const std::string events = read_file(daemon.folder / file);
    int found = 0;
    for (auto at = events.find(text); at != std::string::npos; at = events.find(text, at + 1))
      ++found;
    return found;
  };
  ASSERT_TRUE(wait_until([&] { return count("first", "motion_start") == 3; }));

  ASSERT_TRUE(reload(daemon, config("stays: {CUT, zones: {gate: {}}}", "first")));
  EXPECT_TRUE(wait_until([&] { return count("first", "motion_end") == 2; }));
  EXPECT_TRUE(retains_only("cutwater/stays/zones/gate ON\n"));
  EXPECT_THAT(daemon.get("/metrics").body + daemon.get("/api/cameras").body,
              AllOf(HasSubstr("\"stays\""), Not(HasSubstr("\"goes\""))));
  EXPECT_EQ(daemon.get("/api/cameras/goes/snapshot.jpg").status, 404);

  ASSERT_TRUE(reload(daemon, config("stays: {CUT, zones: {gate: {}}}", "second")));
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_EQ(count("first", "motion_start"), 3);
  EXPECT_EQ(count("second", "motion_end"), 1);
  EXPECT_TRUE(retains_only("cutwater/stays/zones/gate OFF\n"));
}

TEST(Reload, ABadFileIsRefusedWhole) {
  const TestCamera camera(stripe());
  RunningDaemon daemon(config_of(camera, "a: {}"));
  const double loaded = daemon.metric("cutwater_config_last_reload_success_timestamp_seconds");
  const std::pair<std::string, const char*> mistakes[] = {
      {config_of(camera, "b: {}, c: {stages: [medain]}"), "config.yaml:2"},
      {config_of(camera, "b: {}, c: {device: 'cuda:999'}"), "GPU"},
      {"", "config.yaml"}};
  for (const auto& [config, reason] : mistakes) {
    const std::size_t start = daemon.process.errors().size();
    EXPECT_FALSE(reload(daemon, config));
    EXPECT_THAT(daemon.process.errors().substr(start), HasSubstr(reason));
  }
  EXPECT_EQ(daemon.metric(R"(cutwater_config_reloads_total{result="failure"})"), 3);
  EXPECT_EQ(daemon.metric("cutwater_config_last_reload_successful"), 0);
  EXPECT_EQ(daemon.metric("cutwater_config_last_reload_success_timestamp_seconds"), loaded);
  EXPECT_TRUE(daemon.processes("a", 3));
  EXPECT_EQ(camera.connections(), 1);

  ASSERT_TRUE(reload(daemon, config_of(camera, "a: {}")));
  EXPECT_EQ(daemon.metric("cutwater_config_last_reload_successful"), 1);
  EXPECT_GT(daemon.metric("cutwater_config_last_reload_success_timestamp_seconds"), loaded);
}

TEST(Reload, OpensAndClosesTheRtspPortButMovesNoListener) {
  const TempFolder folder;
  const int http = free_port();
  const int rtsp = free_port();
  const auto save = [&](int http_port, std::optional<int> rtsp_port) {
    return folder.write(
        "config.yaml",
        fmt::format("cameras: {{a: {{source: missing.mp4}}}}\nhttp: {{listen: '127.0.0.1:{}'}}\n{}",
                    http_port,
                    rtsp_port ? fmt::format("rtsp: {{listen: '127.0.0.1:{}'}}", *rtsp_port) : ""));
  };
  Subprocess daemon({CUTWATER_PROGRAM, "run", "--config", save(http, {})});
  const auto answers = [&](int http_port, std::optional<int> rtsp_port, const char* text) {
    const std::size_t start = daemon.errors().size();
    save(http_port, rtsp_port);
    daemon.signal(SIGHUP);
    return comes_to_hold([&] { return daemon.errors().substr(start); }, text);
  };
  ASSERT_TRUE(comes_to_hold([&] { return daemon.errors(); }, "a: down"));
  EXPECT_TRUE(answers(free_port(), {}, "http.listen"));
  EXPECT_TRUE(answers(http, http, "reload refused"));
  EXPECT_TRUE(answers(http, rtsp, "reloaded"));
  EXPECT_TRUE(is_listening(rtsp));
  EXPECT_TRUE(answers(http, free_port(), "rtsp.listen"));
  EXPECT_TRUE(answers(http, {}, "reloaded"));
  EXPECT_FALSE(is_listening(rtsp));
}

TEST(Reload, RereadsPasswordAndStrokesFiles) {
  const TestCamera camera(stripe(), {.user = "admin", .password = "new"});
  const TempFolder files;
  const auto draw = [&](const char* left, const char* right) {
    output_of({"ffmpeg", "-y", "-f", "lavfi", "-i",
               fmt::format("color=black:s=160x120,drawbox=10:10:8:100:{}:t=fill,"
                           "drawbox=100:10:8:100:{}:t=fill",
                           left, right),
               "-frames:v", "1", files / "strokes.png"});
  };
  draw("red", "blue");
  const std::string config = config_of(
      camera,
      fmt::format("a: {{user: admin, password_file: '{}', stages: [graphcut: {{model: "
                  "strokes, strokes: '{}'}}]}}",
                  files.write("password", "old").string(), (files / "strokes.png").string()));
  RunningDaemon daemon(config);
  const auto finds = [&](double share) {
    return wait_until(
        [&] { return std::abs(daemon.metric("cutwater_foreground_ratio") - share) < 0.03; });
  };
  ASSERT_TRUE(comes_to_hold([&] { return daemon.process.errors(); }, "a: down"));

  files.write("password", "new\n");
  ASSERT_TRUE(reload(daemon, config));
  EXPECT_TRUE(finds(0.25));
  const int connections = camera.connections();
  draw("blue", "red");
  ASSERT_TRUE(reload(daemon, config));
  EXPECT_TRUE(finds(0.75));
  EXPECT_EQ(camera.connections(), connections);
}

TEST(Reload, TakesOnlyItsShardsShare) {
  const auto config = [](int cameras) {
    std::string text = "defaults: {source: missing.mp4}\ncameras:\n";
    for (int i = 0; i < cameras; ++i) text += fmt::format("  c{}: {{}}\n", i);
    return text;
  };
  RunningDaemon reloaded(config(1), {"--shard", "1/2"});
  const RunningDaemon fresh(config(8), {"--shard", "1/2"});
  ASSERT_TRUE(reload(reloaded, config(8)));
  int running = 0;
  for (int i = 0; i < 8; ++i) {
    const std::string series = fmt::format("cutwater_camera_up{{camera=\"c{}\"}}", i);
    EXPECT_EQ(reloaded.metric(series) == 0, fresh.metric(series) == 0) << series;
    running += reloaded.metric(series) == 0 ? 1 : 0;
  }
  EXPECT_THAT(running, AllOf(testing::Gt(0), testing::Lt(8)));
}

TEST(Reload, OneThatHangsHoldsUpNeitherMetricsNorTheEnd) {
  const TestCamera camera(stripe());
  RunningDaemon daemon(config_of(camera, "a: {}"));
  const auto file = daemon.folder / "config.yaml";
  std::filesystem::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  daemon.process.signal(SIGHUP);
  const std::ofstream never_written(file);  // Opens once the daemon has.
  EXPECT_TRUE(daemon.processes("a", 5));
  EXPECT_EQ(daemon.get("/healthz").status, 200);
  EXPECT_EQ(daemon.stop(), 0);
}

TEST(Reload, OneSourceHasNoFile) {
  const TestCamera camera(stripe());
  RunningDaemon daemon(Command{camera.url()});
  EXPECT_FALSE(reload(daemon, ""));
  EXPECT_THAT(daemon.process.errors(), HasSubstr("has no config file"));
  EXPECT_TRUE(daemon.processes("camera", 3));
}

}  // namespace
}  // namespace cutwater::test
