#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/lobby.hpp"
#include "tests/e2e/private_mount.hpp"

namespace cutwater::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const Command over_tcp{"-rtsp_transport", "tcp"};

/// Waits until an output has lost so many frames that no hiccup of the machine explains it.
[[nodiscard]] bool backs_up(const Lobby& lobby, const std::string& output) {
  return wait_until([&] { return lobby.dropped(output) >= lobby.dropped("record") + 20; });
}

/// Each test here has an output named `record`, which must not notice the slow one.
void expect_recording_to_keep_up(const Lobby& lobby) {
  EXPECT_TRUE(lobby.sends("record", 25));
  EXPECT_EQ(lobby.errors("record"), 0);
  EXPECT_THAT(lobby.log_of("record"), testing::IsEmpty());
}

TEST(SlowConsumer, AStuckViewerDelaysNoOtherAndCatchesUp) {
  Lobby lobby("[rtsp: {codec: mjpeg, bitrate: 100M}, record: {dir: ., max_size: 5MB}]",
              noisy_footage({512, 384}));
  Player stuck(lobby.daemon.rtsp_url("lobby"), over_tcp);
  ASSERT_TRUE(stuck.plays());
  stuck.process.signal(SIGSTOP);
  ASSERT_TRUE(backs_up(lobby, "rtsp"));

  lobby.camera.set_clip(Clip::make({.size = {160, 120}, .frames = 10, .source = "color=white"}));
  EXPECT_TRUE(Player(lobby.daemon.rtsp_url("lobby"), over_tcp).shows(255));
  expect_recording_to_keep_up(lobby);
  stuck.process.signal(SIGCONT);
  EXPECT_TRUE(stuck.shows(255));
}

TEST(SlowConsumer, AStuckReaderOfSharedMemoryDelaysNeitherOthersNorShutdown) {
  Lobby lobby("[shm: {path: socket}, record: {dir: .}]");
  ASSERT_TRUE(wait_until([&] { return !lobby.output("shm").caps.empty(); }));
  Subprocess stuck(shm_reader(lobby.daemon.folder / "socket", lobby.output("shm").caps));
  ASSERT_TRUE(wait_until([&] { return !stuck.output().empty(); })) << stuck.errors();
  stuck.signal(SIGSTOP);
  ASSERT_TRUE(backs_up(lobby, "shm"));
  expect_recording_to_keep_up(lobby);
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

TEST(SlowConsumer, StuckPushTargetsDelayNeitherOthersNorShutdown) {
  const std::vector<std::string> schemes{"rtsp", "rtmp", "srt"};
  std::string outputs = "[record: {dir: ., max_size: 5MB, bitrate: 20M}";
  std::vector<std::unique_ptr<Player>> servers;
  for (const std::string& scheme : schemes) {
    const Relay relay(scheme);
    outputs += fmt::format(", push: {{name: {}, url: '{}', bitrate: 20M}}", scheme, relay.url());
    servers.emplace_back(new Player(relay.start()));
  }
  Lobby lobby(outputs + "]", noisy_footage({320, 240}));
  for (const auto& server : servers) {
    ASSERT_TRUE(server->plays(1)) << server->process.errors();
    server->process.signal(SIGSTOP);
  }
  for (const std::string& scheme : schemes) {
    EXPECT_TRUE(lobby.fails(scheme, "cannot push to " + scheme)) << scheme;
  }
  expect_recording_to_keep_up(lobby);
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

TEST(SlowConsumer, ADeadDiskDelaysNeitherOthersNorShutdown) {
  const TempFolder folder;
  const auto disk = PrivateMount::dead_disk(folder / "dead");
  if (!disk.problem().empty()) GTEST_SKIP() << disk.problem();
  // At this rate the frames that may wait for a disk are soon there.
  Lobby lobby(fmt::format("[record: {{dir: .}}, record: {{name: dead, dir: {}}}]",
                          (folder / "dead/lobby").string()),
              {.size = {64, 48}, .frame_rate = 100});
  ASSERT_TRUE(backs_up(lobby, "dead"));
  EXPECT_THAT(lobby.log_of("dead"), Contains(HasSubstr("its disk or server is too slow")));
  expect_recording_to_keep_up(lobby);
  EXPECT_EQ(lobby.daemon.get("/healthz").status, 200);
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

TEST(Overload, FramesAreDroppedRatherThanQueuedAndEachIsAccountedFor) {
  TestCamera camera(Clip::make({.size = {320, 240}, .frame_rate = 200, .keyframe_interval = 5}));
  RunningDaemon daemon(fmt::format(R"(
device: cpu
cameras:
  a:
    source: {}
    stall_timeout: 1m
    stages: [&slow {{median: {{size: 9}}}}, *slow, *slow, *slow, *slow, *slow])",
                                   camera.url()));
  const auto accounted_for = [](const std::string& metrics) {
    return sum_of(metrics, "cutwater_frames_processed_total") +
           sum_of(metrics, "cutwater_frames_dropped_total");
  };
  ASSERT_TRUE(wait_until([&] {
    const std::string metrics = daemon.get("/metrics").body;
    const double in_flight = sum_of(metrics, "cutwater_frames_in_flight");
    EXPECT_EQ(sum_of(metrics, "cutwater_frames_received_total"),
              accounted_for(metrics) + in_flight);
    // A queue would hold more than a second's frames long before this ends.
    EXPECT_THAT(in_flight, testing::AllOf(testing::Ge(0), testing::Lt(200)));
    return sum_of(metrics, R"(cutwater_frames_dropped_total{camera="a",reason="overload"})") > 400;
  }));
  ASSERT_TRUE(daemon.processes("a", 2));

  camera.stall();
  EXPECT_TRUE(wait_until([&] {
    const std::string metrics = daemon.get("/metrics").body;
    // Only the frames before the first keyframe are not received.
    return sum_of(metrics, "cutwater_frames_in_flight") == 0 &&
           std::abs(camera.frames_sent() - accounted_for(metrics)) <= 5;
  })) << camera.frames_sent()
      << " were sent:\n"
      << daemon.get("/metrics").body;
}

}  // namespace
}  // namespace cutwater::test
