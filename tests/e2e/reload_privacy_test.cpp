// Whatever is white is secret here.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/reloading.hpp"
#include "tests/support/player.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using testing::Each;
using testing::Lt;

constexpr int secret_level = 160;

/// Black, but white in the half that starts at `x`.
std::shared_ptr<const Clip> white_half(int x) {
  return Clip::make(
      {.size = {160, 120},
       .frames = 10,
       .source = fmt::format("color=black:s=160x120,drawbox={}:0:80:120:white:t=fill", x)});
}

std::string redact(double x0, double x1, const char* color = "black") {
  return fmt::format(
      "redact: {{style: fill, color: {2}, foreground: false, "
      "polygons: [[[{0}, 0], [{1}, 0], [{1}, 1], [{0}, 1]]]}}",
      x0, x1, color);
}

/// The median is slow, so that a reload is likely to meet frames on their way.
std::string redacting_config(const TestCamera& source, const std::string& redaction,
                             const std::string& outputs) {
  return fmt::format(
      "cameras: {{a: {{source: '{}', stall_timeout: 60s, stages: [median: {{size: 31}}, {}], "
      "outputs: [{}]}}}}",
      source.url(), redaction, outputs);
}

/// The mean of the brighter side, in each recorded frame.
std::vector<double> brightness_in(const std::filesystem::path& folder) {
  std::vector<double> levels;
  for (const auto& file : files_in(folder)) {
    for (const Luma& frame : decode(file)) {
      levels.push_back(std::max(frame.mean({0, 0, 0.3, 1}), frame.mean({0.7, 0, 1, 1})));
    }
  }
  return levels;
}

TEST(ReloadPrivacy, AChangedPolygonShowsToTheSameViewerWithNoBareFrame) {
  const TestCamera camera(white_half(0));
  RunningDaemon daemon(redacting_config(camera, redact(0, 0.5), "rtsp"));
  ASSERT_TRUE(daemon.processes("a", 1));
  const Player viewer(daemon.rtsp_url("a"));
  ASSERT_TRUE(viewer.shows(16));
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(reload(daemon, redacting_config(camera, redact(0, 0.6, "grey"), "rtsp")));
    ASSERT_TRUE(viewer.shows(126));
    ASSERT_TRUE(reload(daemon, redacting_config(camera, redact(0, 0.5), "rtsp")));
    ASSERT_TRUE(viewer.shows(16));
  }
  EXPECT_THAT(viewer.levels(), Each(Lt(secret_level)));
  EXPECT_EQ(camera.connections(), 1);
}

TEST(ReloadPrivacy, AnOutputThatComesAndGoesWithARedactionSeesNothingWithoutIt) {
  const TestCamera camera(white_half(0));
  const std::string bare = redacting_config(camera, "median", "record: {dir: private}");
  const std::string hidden = redacting_config(
      camera, redact(0, 0.5), "record: {dir: private}, record: {name: public, dir: public}");
  RunningDaemon daemon(bare);
  const std::string recorded =
      R"(cutwater_output_latency_seconds_count{camera="a",output="public"})";
  for (int round = 0; round < 3; ++round) {
    ASSERT_TRUE(daemon.processes("a", 3));
    ASSERT_TRUE(reload(daemon, hidden));
    ASSERT_TRUE(wait_until([&] { return daemon.metric(recorded) >= 3; }));
    ASSERT_TRUE(reload(daemon, bare));
  }
  ASSERT_EQ(daemon.stop(), 0);
  const auto levels = brightness_in(daemon.folder / "public");
  EXPECT_GE(levels.size(), 9U);
  EXPECT_THAT(levels, Each(Lt(secret_level)));
  EXPECT_THAT(brightness_in(daemon.folder / "private"),
              testing::Contains(testing::Gt(secret_level)));
}

TEST(ReloadPrivacy, ASourceNeverMeetsAnotherSourcesPolygons) {
  const TestCamera left(white_half(0));
  const TestCamera right(white_half(80));
  const std::string outputs = "rtsp, record: {dir: recorded}";
  const std::string configs[] = {redacting_config(left, redact(0, 0.5), outputs),
                                 redacting_config(right, redact(0.5, 1), outputs)};
  RunningDaemon daemon(configs[0]);
  ASSERT_TRUE(daemon.processes("a", 5));
  const Player viewer(daemon.rtsp_url("a"));
  ASSERT_TRUE(viewer.plays());
  for (int round = 1; round <= 3; ++round) {
    ASSERT_TRUE(reload(daemon, configs[round % 2]));
    ASSERT_TRUE(daemon.processes("a", 5));
    ASSERT_TRUE(viewer.plays());
  }
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_EQ(left.connections() + right.connections(), 4);
  const auto levels = brightness_in(daemon.folder / "recorded");
  EXPECT_GE(levels.size(), 10U);
  EXPECT_THAT(levels, Each(Lt(secret_level)));
}

}  // namespace
}  // namespace cutwater::test
