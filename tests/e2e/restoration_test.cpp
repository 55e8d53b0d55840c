#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

class Restoration : public testing::Test {
 protected:
  const std::string cut_short = "deblur: {kernel: [[1, 1, 1]], max_iterations: 1}";
  const TempFolder folder;
  const std::string clip = write_footage(folder / "a.mkv", {.size = {64, 48}, .frames = 5});
};

TEST_F(Restoration, TheDaemonCountsSolvesThatEndShortAndKeepsTheirFrames) {
  RunningDaemon daemon(fmt::format("cameras: {{a: {{source: '{}', loop: true, stages: [{}, {}]}}}}",
                                   clip, cut_short,
                                   "inpaint: {polygons: [[[0.1, 0.1], [0.5, 0.1], [0.5, 0.5]]]}"));
  ASSERT_TRUE(daemon.processes("a", 3));
  EXPECT_GE(daemon.metric(R"(cutwater_solves_unconverged_total{camera="a",stage="deblur"})"), 3);
  EXPECT_THAT(daemon.get("/metrics").body,
              HasSubstr("cutwater_solves_unconverged_total{camera=\"a\",stage=\"inpaint\"} 0\n"));
}

TEST_F(Restoration, ProcessWarnsOfThem) {
  const Finished finished = cutwater({"process", clip, "-o", "null", "--stage", cut_short});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, HasSubstr("`deblur` ended short of its `tolerance`"));
}

}  // namespace
}  // namespace cutwater::test
