// What stages remember across a reload.

#include <fmt/core.h>

#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(StageChangeTest);

constexpr Size size{96, 64};
constexpr int fps = 10;
constexpr int black = 16;

const std::string corner = "polygons: [[[0, 0], [0.2, 0], [0.2, 0.3], [0, 0.3]]]";
const std::string other_corner = "polygons: [[[0.8, 0], [1, 0], [1, 0.3], [0.8, 0.3]]]";

/// The results from frame `change_at` on, where the stages change.
std::vector<Outcome> after_change(Backend backend, const std::vector<Picture>& pictures,
                                  std::size_t change_at, const std::string& before,
                                  const std::string& after) {
  Collector collector;
  const auto channel = processor_of(backend).open(stages_from(before), WhenFull::wait, collector);
  for (std::size_t i = 0; const Frame& frame : as_frames(pictures, fps)) {
    if (i++ == change_at) {
      channel->flush();
      collector.outcomes.clear();
      channel->set_stages(stages_from(after));
    }
    channel->submit(frame);
  }
  channel->flush();
  return collector.outcomes;
}

Picture room() {
  Picture picture =
      grey_picture(paint(size, [](int x, int y) { return 90 + (x * 7 + y * 13) % 12; }));
  picture.cb = paint(chroma_size(size), [](int, int) { return 100; });
  return picture;
}

/// Someone comes in after 5 s, and keeps still for 7 s.
std::vector<Picture> someone_standing() {
  std::vector<Picture> pictures(5 * fps, room());
  pictures.insert(pictures.end(), 7 * fps,
                  painted_over(room(), solid_like(room(), {255, 240, 120}), [](int x, int y) {
                    return x >= 40 && x < 56 && y >= 20 && y < 56;
                  }));
  return pictures;
}

TEST_P(StageChangeTest, SomeoneWhoKeepsStillStaysHidden) {
  const auto polygons_last = [](const std::string& polygons) {
    return fmt::format("[graphcut, redact: {{style: fill, foreground: true, {}}}]", polygons);
  };
  const auto polygons_first = [](const std::string& polygons) {
    return fmt::format("[redact: {{foreground: false, {}}}, graphcut, redact: {{style: fill}}]",
                       polygons);
  };
  const std::string plain = "[graphcut, redact: {style: fill}]";
  const std::pair<std::string, std::string> changes[] = {
      {"[graphcut]", plain},
      {plain, "[graphcut: {smoothness: 60, contrast: false}, redact: {style: fill}]"},
      {plain, polygons_last(corner)},
      {polygons_last(corner), plain},
      {polygons_last(corner), polygons_last(other_corner)},
      {polygons_first(corner), polygons_first(other_corner)}};
  for (const auto& [before, after] : changes) {
    SCOPED_TRACE(fmt::format("{} to {}", before, after));
    const auto outcomes = after_change(GetParam(), someone_standing(), 7 * fps, before, after);
    ASSERT_EQ(outcomes.size(), 5U * fps);
    for (const Outcome& outcome : outcomes) ASSERT_EQ(outcome.picture.y.at(48, 36), black);
    // The rest is shown again, also where a polygon was.
    EXPECT_EQ(outcomes.back().picture.y.at(10, 50), room().y.at(10, 50));
    EXPECT_EQ(outcomes.back().mask->at(8, 8), 0);
  }
}

TEST_P(StageChangeTest, AllIsHiddenWhileAModelRelearns) {
  const auto outcomes = after_change(GetParam(), std::vector(8 * fps, room()), 5 * fps,
                                     "[graphcut, redact: {style: fill}]",
                                     "[median, graphcut, redact: {style: fill}]");
  EXPECT_TRUE(same_picture(outcomes.front().picture, solid_like(room(), {0, 0, 0})));
  EXPECT_NE(outcomes.back().picture.y.at(10, 50), black);
}

TEST_P(StageChangeTest, ALearnedSceneGetsItsColourWhenItIsFirstPainted) {
  const auto outcomes = after_change(GetParam(), someone_standing(), 7 * fps, "[graphcut, redact]",
                                     "[graphcut, redact: {style: background}]");
  EXPECT_NEAR(outcomes.front().picture.y.at(48, 36), room().y.at(48, 36), 3);
  EXPECT_NEAR(outcomes.front().picture.cb.at(24, 18), 100, 3);
}

TEST_P(StageChangeTest, WhatIsHeldStaysHeldForTheRestOfItsTime) {
  std::vector<Picture> pictures(fps, bright_box(size, 30, 20, 50, 40));
  pictures.insert(pictures.end(), 2 * fps, bright_box(size, 0, 0, 0, 0));
  const std::string before = after_level(128, "redact: {style: fill, hold: 1s}");
  for (const std::string& after : {after_level(120, "redact: {style: fill, hold: 1s}"),
                                   after_level(128, "redact: {style: fill, hold: 1s, grow: 0}"),
                                   after_level(128, "median, redact: {style: fill, hold: 1s}")}) {
    const auto outcomes = after_change(GetParam(), pictures, fps + 2, before, after);
    EXPECT_EQ(outcomes[0].picture.y.at(40, 30), black) << after;
    EXPECT_EQ(outcomes[0].picture.y.at(90, 60), 50) << after;
    EXPECT_EQ(outcomes[6].picture.y.at(40, 30), black) << after;
    EXPECT_EQ(outcomes[9].picture.y.at(40, 30), 50) << after;
  }
  const auto scaled = after_change(GetParam(), pictures, fps + 2, before,
                                   after_level(128, "scale: {width: 48}, redact: {style: fill}"));
  EXPECT_EQ(scaled.front().picture.y.at(20, 15), black);
  EXPECT_EQ(scaled.back().picture.y.at(20, 15), 50);
}

}  // namespace
}  // namespace cutwater::test
