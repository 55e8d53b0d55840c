#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

/// Dark on the left and bright on the right.
std::shared_ptr<const Clip> halves() {
  return Clip::make({.size = {160, 120},
                     .frames = 10,
                     .source = "color=black:s=160x120,drawbox=80:0:80:120:white:t=fill"});
}

constexpr Box left{0, 0, 0.4, 1};
constexpr Box right{0.6, 0, 1, 1};

TEST(Run, ServesOneSourceThroughItsStages) {
  const TestCamera camera(halves());
  RunningDaemon daemon(Command{camera.url(), "--stage", "median: {size: 5}", "--stage", "sobel"});
  ASSERT_TRUE(daemon.processes("camera", 1));

  const auto frames = decode(daemon.rtsp_url("camera"), 10);
  ASSERT_EQ(frames.size(), 10U);
  EXPECT_EQ(frames.back().size, (Size{160, 120}));
  EXPECT_LT(frames.back().mean(right), 20);
  EXPECT_GT(frames.back().mean({79 / 160.0, 0, 82 / 160.0, 1}), 200);
  EXPECT_THAT(daemon.process.errors(), HasSubstr(daemon.rtsp_url("camera")));
  EXPECT_EQ(daemon.stop(), 0);
}

TEST(Run, EachCameraHasItsOwnStagesAndViews) {
  const TestCamera camera(halves());
  RunningDaemon daemon(fmt::format(R"(
defaults: {{source: '{}', outputs: [rtsp]}}
cameras:
  inverted: {{stages: [adjust: {{gain: -1, offset: 255}}]}}
  cut:
    stages: [graphcut: {{model: threshold, level: 128}}]
    outputs: [rtsp: {{view: mask}}])",
                                   camera.url()));
  ASSERT_TRUE(daemon.processes("inverted", 1) && daemon.processes("cut", 1));

  const Luma inverted = decode(daemon.rtsp_url("inverted"), 3).at(2);
  EXPECT_NEAR(inverted.mean(left), 235, 3);
  EXPECT_NEAR(inverted.mean(right), 16, 3);
  const Luma mask = decode(daemon.rtsp_url("cut"), 3).at(2);
  EXPECT_NEAR(mask.mean(left), 0, 3);
  EXPECT_NEAR(mask.mean(right), 255, 3);
  EXPECT_NEAR(daemon.metric(R"(cutwater_foreground_ratio{camera="cut"})"), 0.5, 0.01);
}

TEST(Run, ShardsRunEachCameraOnce) {
  std::string config = "defaults: {source: missing.mp4}\ncameras:\n";
  for (int i = 0; i < 8; ++i) config += fmt::format("  c{}: {{}}\n", i);
  const RunningDaemon first(config, {"--shard", "0/2"});
  const RunningDaemon second(config, {"--shard", "auto/2"},
                             {.environment = {"NOMAD_ALLOC_INDEX=1"}});
  const std::string both = first.get("/metrics").body + second.get("/metrics").body;
  for (int i = 0; i < 8; ++i) {
    const std::string series = fmt::format("cutwater_camera_up{{camera=\"c{}\"}}", i);
    EXPECT_THAT(both, HasSubstr(series));
    EXPECT_EQ(both.find(series), both.rfind(series)) << series;
  }
}

}  // namespace
}  // namespace cutwater::test
