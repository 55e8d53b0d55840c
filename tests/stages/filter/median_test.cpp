#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/stages/harness.hpp"
#include "tests/support/refusal.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(MedianTest);

OwnedPlane plain_median(Plane plane, Size window) {
  return paint(plane.size(), [&](int x, int y) {
    std::array<std::uint8_t, 31 * 31> samples{};
    auto* end = samples.data();
    for (int dy = -window.height / 2; dy <= window.height / 2; ++dy) {
      for (int dx = -window.width / 2; dx <= window.width / 2; ++dx) {
        *end++ = plane.clamped(x + dx, y + dy);
      }
    }
    auto* middle = &samples.at(window.area() / 2);
    std::nth_element(samples.data(), middle, end);
    return *middle;
  });
}

Picture plain_median(Picture picture, Size window) {
  for (OwnedPlane* plane : {&picture.y, &picture.cb, &picture.cr}) {
    *plane = plain_median(*plane, window);
  }
  return picture;
}

Reference exact(Size window) {
  return [window](const Picture& picture) { return Outcome{plain_median(picture, window)}; };
}

std::string stage(Size window, const std::string& more = "") {
  return fmt::format("[median: {{size: [{}, {}], {}}}]", window.width, window.height, more);
}

TEST_P(MedianTest, RemovesSpecksAndKeepsEdges) {
  const OwnedPlane specked = plane_of({{10, 10, 10, 90, 90},  //
                                       {10, 255, 10, 90, 90},
                                       {10, 10, 10, 90, 90},
                                       {10, 10, 10, 90, 0},
                                       {10, 10, 10, 90, 90}});
  const OwnedPlane clean = plane_of({{10, 10, 10, 90, 90},  //
                                     {10, 10, 10, 90, 90},
                                     {10, 10, 10, 90, 90},
                                     {10, 10, 10, 90, 90},
                                     {10, 10, 10, 90, 90}});
  EXPECT_TRUE(same_samples(run("[median]", grey_picture(specked)).picture.y, clean));
}

TEST_P(MedianTest, SizeIsWidthThenHeight) {
  const OwnedPlane line = plane_of({{0, 0, 0}, {9, 9, 9}, {0, 0, 0}});
  const OwnedPlane blank = plane_of({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}});
  EXPECT_TRUE(same_samples(run("[median: {size: [3, 1]}]", grey_picture(line)).picture.y, line));
  EXPECT_TRUE(same_samples(run("[median: {size: [1, 3]}]", grey_picture(line)).picture.y, blank));
}

// Noise alone keeps a large window's median near 128, and never fills one bin with a whole window.
TEST_P(MedianTest, IsExactAtEverySize) {
  const Size size{69, 64};
  const OwnedPlane noise = random_plane(size, 1);
  const OwnedPlane luma = paint(size, [&](int x, int y) {
    if (x < 18 && y < 18) return 200;
    return clamp((x + y - 30) * 3 + noise.at(x, y) / 2 - 64, 0, 255);
  });
  for (int height = 1; height <= 31; height += 2) {
    for (int width = 1; width <= 31; width += 2) {
      const std::string yaml = stage({width, height}, "planes: luma");
      const OwnedPlane expected = plain_median(luma, {width, height});
      EXPECT_TRUE(same_samples(run(yaml, grey_picture(luma)).picture.y, expected)) << yaml;
    }
  }
}

TEST_P(MedianTest, SquaresAreExact) {
  for (const int side : {3, 5, 7, 9, 15}) check(stage({side, side}), exact({side, side}));
  for (const int side : {17, 31}) check(stage({side, side}), exact({side, side}), 0, {70, 125});
}

TEST_P(MedianTest, RectanglesAreExact) {
  for (const Size window :
       {Size{1, 1}, {3, 1}, {1, 5}, {31, 1}, {1, 31}, {7, 3}, {3, 9}, {29, 3}}) {
    check(stage(window), exact(window));
  }
  check(stage({9, 29}), exact({9, 29}), 0, {70, 125});
}

TEST_P(MedianTest, IsExactAtUhd) { check("[median]", exact({3, 3}), 0, uhd); }

TEST_P(MedianTest, ApproximateTakesRowsThenColumns) {
  for (const Size window : {Size{3, 3}, {5, 9}, {31, 31}, {1, 7}}) {
    check(stage(window, "approximate: true"), [&](const Picture& picture) {
      return Outcome{plain_median(plain_median(picture, {window.width, 1}), {1, window.height})};
    });
  }
}

TEST_P(MedianTest, LumaLeavesChromaAlone) {
  check("[median: {size: 5, planes: luma}]", [](Picture picture) {
    picture.y = plain_median(picture.y, {5, 5});
    return Outcome{picture};
  });
}

TEST(MedianSettings, RefusesWhatItCannotDo) {
  const auto message = [](const char* yaml) { return refusal([&] { stages_from(yaml); }); };
  EXPECT_THAT(message("[median: {size: 4}]"), testing::HasSubstr("odd"));
  EXPECT_THAT(message("[median: {size: [3, 33]}]"), testing::HasSubstr("31"));
  EXPECT_THAT(message("[median: {radius: 2}]"), testing::HasSubstr("radius"));
}

}  // namespace
}  // namespace cutwater::test
