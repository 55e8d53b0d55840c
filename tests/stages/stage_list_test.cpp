#include <gmock/gmock.h>

#include "core/settings/setting.hpp"
#include "stages/stages.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater::test {
namespace {

using testing::ContainsRegex;

const std::string triangle = "polygons: [[[0, 0], [1, 0], [0, 1]]]";

Stages read(const std::string& yaml) { return read_stages(Setting::parse(yaml, "file").items()); }

std::string refusal_of(const std::string& yaml) {
  return refusal([&] { read(yaml); });
}

Graphcut graphcut_in(const std::string& yaml, std::size_t index = 0) {
  return std::get<Graphcut>(read(yaml).at(index));
}

TEST(StageList, StagesThatNeedAMaskMustFollowGraphcut) {
  for (const std::string stage : {"overlay", "cutout", "redact"}) {
    EXPECT_THAT(refusal_of("- sobel\n- " + stage + "\n- graphcut"),
                ContainsRegex("^file:2: .*needs a mask"));
    EXPECT_EQ(read("- graphcut\n- sobel\n- " + stage).size(), 3);
  }
  EXPECT_EQ(read("- redact: {foreground: false, style: background, " + triangle + "}").size(), 1);
}

TEST(StageList, RedactMustSayWhatItHides) {
  EXPECT_THAT(refusal_of("- graphcut\n- redact: {" + triangle + "}"),
              ContainsRegex("^file:2: .*foreground: true"));
  EXPECT_THAT(refusal_of("- redact:\n    polygons: []\n    foreground: false"),
              ContainsRegex("^file:3: .*hides nothing"));
}

TEST(StageList, BackgroundStyleNeedsTheMotionModel) {
  EXPECT_THAT(refusal_of("- graphcut: {model: threshold, level: 9}\n- redact:\n    grow: 0\n    "
                         "style: background"),
              ContainsRegex("^file:4: .*model: motion"));
  EXPECT_TRUE(graphcut_in("[graphcut, redact: {style: background}]").keep_empty_scene);
  EXPECT_FALSE(graphcut_in("[graphcut, redact]").keep_empty_scene);
}

TEST(StageList, ForegroundRedactionStopsAbsorptionUnlessToldOtherwise) {
  EXPECT_EQ(graphcut_in("[graphcut, redact]").absorb_after, Duration::max());
  EXPECT_EQ(graphcut_in("[graphcut: {absorb_after: 9s}, redact]").absorb_after,
            std::chrono::seconds(9));
  EXPECT_EQ(graphcut_in("[graphcut, redact: {foreground: false, " + triangle + "}]").absorb_after,
            std::nullopt);
}

TEST(StageList, HidingTheForegroundOfALearnedSceneNeedsTheDetectorUnlessToldOtherwise) {
  EXPECT_TRUE(graphcut_in("[graphcut, sobel, redact]").find_people);
  EXPECT_FALSE(graphcut_in("[graphcut, redact: {find_people: false}]").find_people);
  EXPECT_FALSE(finds_people(read("[graphcut, redact: {foreground: false, " + triangle + "}]")));
  const std::string threshold = "graphcut: {model: threshold, level: 9}";
  EXPECT_FALSE(finds_people(read("[" + threshold + ", redact]")));
  EXPECT_THAT(refusal_of("[" + threshold + ", redact: {find_people: true}]"),
              ContainsRegex("needs `model: motion`"));
}

TEST(StageList, GraphcutIgnoresRedactedPolygonsOnEitherSide) {
  const std::string redact = "redact: {foreground: false, " + triangle + "}";
  const Graphcut graphcut =
      graphcut_in("[" + redact + ", median: {size: 5}, sobel, graphcut, " + redact + "]", 3);
  EXPECT_EQ(graphcut.ignore.size(), 2);
  EXPECT_TRUE(graphcut.ignores_redacted);
}

TEST(StageList, CropMustOverlapEarlierOnes) {
  EXPECT_THAT(refusal_of("- crop: {box: [0, 0, 0.5, 1]}\n- sobel\n- crop: {box: [0.5, 0, 1, 1]}"),
              ContainsRegex("^file:3: .*wholly outside"));
}

TEST(StageList, UsersCannotNameTheMeasuringStage) {
  EXPECT_THAT(refusal_of("[zones]"), ContainsRegex("unknown name"));
}

TEST(StageList, MalformedColourAndSizeSettingsAreRefused) {
  const std::string one = "[[[1]], [[0]], [[0]]]";
  const auto layer = [&](const std::string& last) {
    return "[convolve: {rgb_kernel: [" + one + ", " + one + last + "]}]";
  };
  EXPECT_TRUE(std::holds_alternative<RgbConvolve>(read(layer(", " + one)).at(0)));
  EXPECT_THAT(refusal_of(layer("")), ContainsRegex("expected 3 lists of kernels"));
  EXPECT_THAT(refusal_of(layer(", [[[1]], [[0]], [[0, 0, 0]]]")),
              ContainsRegex("expected 1 weights like the first"));
  EXPECT_THAT(refusal_of("[color: {matrix: [[1, 0], [0, 1], [0, 0]]}]"),
              ContainsRegex("expected 3 weights"));
  EXPECT_THAT(refusal_of("[scale]"), ContainsRegex("needs a width"));
  EXPECT_THAT(refusal_of("[graphcut, cutout: {background: blurr}]"),
              ContainsRegex("`blur` is allowed"));
}

}  // namespace
}  // namespace cutwater::test
