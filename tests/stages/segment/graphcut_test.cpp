#include <cmath>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "tests/cuts/graphs.hpp"
#include "tests/cuts/libmaxflow.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

/// The documented costs, cut by another solver. The left `ignored` share of columns is held.
Reference plain_threshold(int level, int smoothness, bool contrast, double ignored = 0) {
  return [=](const Picture& picture) {
    const Plane luma = picture.y;
    const auto held = [&](int x) { return x < ignored * luma.width; };
    const auto pair = [&](int x, int y, int other_x, int other_y) {
      if (!contrast || held(x)) return smoothness;
      const double step = luma.at(x, y) - luma.clamped(other_x, other_y);
      return static_cast<int>(std::floor(smoothness * 256 / (256 + step * step) + 0.5));
    };
    const OwnedCutGraph graph = make_graph(
        luma.size(), [&](int x, int y) { return held(x) ? -decisive_bias : luma.at(x, y) - level; },
        [&](int x, int y) { return pair(x, y, x + 1, y); },
        [&](int x, int y) { return pair(x, y, x, y + 1); });
    return Outcome{picture, libmaxflow_cut(graph).mask};
  };
}

std::string threshold(int level, int smoothness, bool contrast, std::string_view more = "") {
  return fmt::format("[graphcut: {{model: threshold, level: {}, smoothness: {}, contrast: {}{}}}]",
                     level, smoothness, contrast, more);
}

CUTWATER_STAGE_SUITE(ThresholdTest);

TEST_P(ThresholdTest, WithoutSmoothnessIsAPlainThresholdWhoseTiesAreForeground) {
  const Outcome outcome = run(threshold(100, 0, true), grey_picture(plane_of({{99, 100, 101}})));
  EXPECT_TRUE(same_samples(*outcome.mask, plane_of({{0, 255, 255}})));
}

TEST_P(ThresholdTest, SmoothnessRemovesASpeckUnlessContrastKeepsIt) {
  const Picture speck = grey_picture(plane_of({{50, 50, 50}, {50, 150, 50}, {50, 50, 50}}));
  EXPECT_EQ(run(threshold(100, 20, false), speck).mask->at(1, 1), 0);
  EXPECT_EQ(run(threshold(100, 20, true), speck).mask->at(1, 1), 255);
}

TEST_P(ThresholdTest, MatchesTheDocumentedCosts) {
  check("[graphcut: {model: threshold, level: 128}]", plain_threshold(128, 20, true), 0,
        {1031, 577});
  check(threshold(120, 30, false), plain_threshold(120, 30, false));
  check(threshold(128, 1000, true), plain_threshold(128, 1000, true));
}

TEST_P(ThresholdTest, HoldsIgnoredPolygonsAsBackground) {
  const std::string_view left = ", ignore: [[[0, 0], [0.3141, 0], [0.3141, 1], [0, 1]]]";
  check(threshold(90, 40, true, left), plain_threshold(90, 40, true, 0.3141));
  check(threshold(90, 40, false, left), plain_threshold(90, 40, false, 0.3141));
}

Graphcut read(const std::string& settings) {
  return std::get<Graphcut>(stages_from("[graphcut: {" + settings + "}]").front());
}

TEST(GraphcutSettings, ReadAbsorbAfter) {
  EXPECT_EQ(read("").absorb_after, std::nullopt);
  EXPECT_EQ(read("absorb_after: 2m").absorb_after, 120s);
  EXPECT_EQ(read("absorb_after: never").absorb_after, Duration::max());
}

TEST(GraphcutSettings, RefuseWhatTheModelCannotUse) {
  for (const auto& [settings, hint] : std::initializer_list<std::pair<std::string, std::string>>{
           {"model: threshold", "level"},
           {"model: strokes", "strokes"},
           {"level: 100", "model: threshold"},
           {"strokes: a.png", "model: strokes"},
           {"model: threshold, level: 1, absorb_after: 5s", "model: motion"},
           {"model: threshold, level: 256", "255"},
           {"absorb_after: forever", "never"},
           {"smoothness: 1001", "1000"},
           {"model: motoin", "motion"}}) {
    const std::string& text = settings;
    EXPECT_THAT([&] { read(text); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr(hint)))
        << text;
  }
}

}  // namespace
}  // namespace cutwater::test
