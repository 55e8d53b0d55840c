#include <fmt/core.h>

#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(PrivacyTest);

constexpr Size size{96, 64};
constexpr int fps = 10;
/// Frames enough for the motion model to trust its mask.
constexpr int warm_up = 6 * fps;

const Polygon window{{0.33, 0.1}, {0.61, 0.21}, {0.52, 0.5}, {0.6, 0.9}, {0.3, 0.77}};
const std::string window_yaml =
    "polygons: [[[0.33, 0.1], [0.61, 0.21], [0.52, 0.5], [0.6, 0.9], [0.3, 0.77]]]";

Picture room() {
  return grey_picture(paint(size, [](int x, int y) { return 60 + (x * 7 + y * 13) % 30; }));
}

/// Whether the walker is at a pixel. They come in after the warm-up and cross the window.
bool walker_at(int frame, int x, int y) {
  const int front = 3 * (frame - warm_up);
  return x < front && x >= front - 14 && y >= 16 && y < 48;
}

std::vector<Picture> walk() {
  const Picture walker = solid_like(room(), {255, 240, 120});
  std::vector<Picture> pictures;
  pictures.reserve(warm_up + 30);
  for (int frame = 0; frame < warm_up + 30; ++frame) {
    pictures.push_back(
        painted_over(room(), walker, [&](int x, int y) { return walker_at(frame, x, y); }));
  }
  return pictures;
}

/// The same pictures but for noise in the window: a fixed pattern at first, then a new one each
/// frame.
std::vector<Picture> with_secrets(std::vector<Picture> pictures) {
  const OwnedPlane inside = rasterize({&window, 1}, {size});
  for (int frame = 0; Picture & picture : pictures) {
    picture = painted_over(picture, random_picture(size, std::max(frame++, warm_up)),
                           [&](int x, int y) { return inside.at(x, y) != 0; });
  }
  return pictures;
}

bool is_black(const Picture& picture) {
  return same_picture(picture, solid_like(picture, {0, 0, 0}));
}

TEST_P(PrivacyTest, NothingInAFilledPolygonAffectsPictureOrMask) {
  const std::string fill = "redact: {style: fill, foreground: false, " + window_yaml + "}";
  for (const std::string& yaml :
       {fmt::format("[graphcut, overlay, {}]", fill), fmt::format("[{}, graphcut, cutout]", fill),
        fmt::format("[median, gaussian: {{size: 5}}, graphcut, sobel, {}]", fill),
        fmt::format("[graphcut: {{model: threshold, level: 128, smoothness: 300}}, {}]", fill),
        fmt::format("[graphcut, crop: {{box: [0.4, 0.3, 1, 1]}}, {}]", fill),
        fmt::format("[graphcut, {}, redact: {{style: background, grow: 0.3}}]", fill),
        fmt::format("[graphcut, redact: {{style: background, foreground: true, {}}}]",
                    window_yaml)}) {
    const auto plain = run(stages_from(yaml), as_frames(walk(), fps));
    const auto secret = run(stages_from(yaml), as_frames(with_secrets(walk()), fps));
    for (std::size_t i = 0; i < plain.size() && !HasFailure(); ++i) {
      EXPECT_TRUE(same_picture(secret[i].picture, plain[i].picture)) << yaml << ", frame " << i;
      EXPECT_TRUE(same_samples(*secret[i].mask, *plain[i].mask)) << yaml << ", mask " << i;
    }
    EXPECT_FALSE(is_black(plain.back().picture)) << yaml;
  }
}

TEST_P(PrivacyTest, EverythingIsHiddenWhileTheMaskIsNotTrusted) {
  std::vector<Picture> pictures = walk();
  pictures.insert(pictures.end(), fps,
                  grey_picture(paint(size, [](int x, int y) { return 160 + x * y % 70; })));
  for (const char* stage :
       {"redact: {style: fill}", "redact: {style: background}", "cutout: {background: black}"}) {
    Stages stages = stages_from(fmt::format("[graphcut, {}]", stage));
    stages.emplace_back(Zones{});
    const auto outcomes = run(stages, as_frames(pictures, fps));
    EXPECT_TRUE(is_black(outcomes.front().picture)) << stage;
    EXPECT_FALSE(is_black(outcomes[warm_up + 20].picture)) << stage;
    EXPECT_TRUE(is_black(outcomes[walk().size()].picture)) << stage << " at the scene change";
    for (const Outcome& outcome : outcomes) {
      EXPECT_TRUE(outcome.findings.value().trusted || is_black(outcome.picture)) << stage;
    }
  }
}

TEST_P(PrivacyTest, TheFirstFrameAfterAReconnectIsHidden) {
  std::vector<Frame> frames = as_frames(std::vector(3, bright_box(size, 0, 0, 9, 9)));
  frames[1].timing.after_reconnect = true;
  for (const char* stage : {"redact: {style: fill}", "cutout: {background: black}"}) {
    const auto outcomes = run(stages_from(after_level(128, stage)), frames);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(is_black(outcomes[i].picture), i == 1) << stage;
  }
}

TEST_P(PrivacyTest, ANewSizeIsHiddenUntilTheOldHoldWouldHaveEnded) {
  std::vector<Picture> pictures(6, bright_box({48, 32}, 0, 0, 0, 0));
  pictures[0] = bright_box(size, 0, 0, 9, 9);
  const auto outcomes = run(stages_from(after_level(128, "redact: {style: fill, hold: 250ms}")),
                            as_frames(pictures, fps));
  for (int i = 0; i < 6; ++i) EXPECT_EQ(is_black(outcomes[i].picture), i >= 1 && i <= 3) << i;
}

TEST_P(PrivacyTest, BackgroundStyleShowsTheEmptyRoomThroughCropAndScale) {
  const std::string resize = "crop: {box: [0.25, 0, 1, 1]}, scale: {width: 36}";
  const Picture empty = run(fmt::format("[{}]", resize), room()).picture;
  const auto outcomes =
      run(stages_from(fmt::format("[graphcut, {}, redact: {{style: background}}]", resize)),
          as_frames(walk(), fps));
  for (std::size_t i = warm_up; i < outcomes.size(); ++i) {
    ASSERT_TRUE(same_picture(outcomes[i].picture, empty, 20)) << "frame " << i;
  }
}

TEST_P(PrivacyTest, BackgroundStyleDoesNotUndoACutout) {
  const auto outcomes =
      run(stages_from("[graphcut, cutout: {background: black}, redact: {style: background}]"),
          as_frames(walk(), fps));
  EXPECT_TRUE(is_black(outcomes[warm_up + 20].picture));
}

}  // namespace
}  // namespace cutwater::test
