#include <cmath>

#include <fmt/core.h>

#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(ScaleTest);
CUTWATER_STAGE_SUITE(CropTest);

/// The source samples of a target sample, each with its weight.
std::vector<std::pair<int, double>> shares(int index, int from, int to) {
  const double step = static_cast<double>(from) / to;
  if (to > from) {
    const double position = std::clamp((index + 0.5) * step - 0.5, 0.0, from - 1.0);
    const int first = static_cast<int>(position);
    return {{first, 1 - (position - first)}, {first + 1, position - first}};
  }
  std::vector<std::pair<int, double>> all;
  const double begin = index * step;
  for (int i = static_cast<int>(begin); i < begin + step; ++i) {
    all.emplace_back(i, (std::min(i + 1.0, begin + step) - std::max(1.0 * i, begin)) / step);
  }
  return all;
}

OwnedPlane resized(Plane plane, Size size) {
  return paint(size, [&](int x, int y) {
    double sum = 0;
    const auto columns = shares(x, plane.width, size.width);
    for (const auto& [j, down] : shares(y, plane.height, size.height)) {
      for (const auto& [i, along] : columns) sum += down * along * plane.clamped(i, j);
    }
    return static_cast<int>(sum + 0.5 + 1e-9);
  });
}

Outcome scaled(const Picture& in, Size size) {
  return {{resized(in.y, size), resized(in.cb, chroma_size(size)),
           resized(in.cr, chroma_size(size)), in.color.resized(in.y.height, size.height)}};
}

TEST_P(ScaleTest, IsExactUpDownAndMixed) {
  for (const Size size : {Size{1, 1}, {32, 16}, {45, 101}, {200, 7}}) {
    check(
        fmt::format("[scale: {{width: {}, height: {}}}]", size.width, size.height),
        [&](const Picture& in) { return scaled(in, size); }, 0,
        size.width == 32 ? uhd : Size{331, 203});
  }
}

TEST_P(ScaleTest, AveragesDownAndInterpolatesUp) {
  const Picture picture = grey_picture(plane_of({{0, 40, 80, 201}}));
  EXPECT_TRUE(same_samples(run("[scale: {width: 2, height: 1}]", picture).picture.y,
                           plane_of({{20, 141}})));
  EXPECT_TRUE(same_samples(run("[scale: {width: 8, height: 1}]", picture).picture.y,
                           plane_of({{0, 10, 30, 50, 70, 110, 171, 201}})));
}

TEST_P(ScaleTest, OneSideKeepsTheAspect) {
  const Picture picture = random_picture({64, 36}, 1);
  EXPECT_EQ(run("[scale: {width: 48}]", picture).picture.size(), (Size{48, 27}));
  EXPECT_EQ(run("[scale: {height: 10}]", picture).picture.size(), (Size{18, 10}));
  EXPECT_EQ(run("[scale: {width: 1}]", random_picture({64, 2}, 1)).picture.size(), (Size{1, 1}));
}

TEST_P(ScaleTest, KeepsTheColoursOfAnUntaggedPicture) {
  EXPECT_EQ(run("[scale: {height: 360}]", random_picture({4, 720}, 1)).picture.color.matrix,
            ColorTags::bt709);
}

TEST_P(ScaleTest, MaskGoesByMajority) {
  check(after_level(128, "scale: {width: 50, height: 22}"), [](const Picture& in) {
    Outcome outcome = scaled(in, {50, 22});
    outcome.mask = level_mask(grey_picture(resized(level_mask(in, 128), {50, 22})), 128);
    return outcome;
  });
}

OwnedPlane window(Plane plane, int left, int top, Size size) {
  return paint(size, [&](int x, int y) { return plane.at(left + x, top + y); });
}

Picture window(const Picture& in, int left, int top, Size size) {
  return {window(in.y, left, top, size), window(in.cb, left / 2, top / 2, chroma_size(size)),
          window(in.cr, left / 2, top / 2, chroma_size(size)),
          in.color.resized(in.y.height, size.height)};
}

/// The first pixel and the number of pixels.
std::pair<int, int> even_span(double from, double to, int extent) {
  int begin = 2 * static_cast<int>(std::lround(from * extent / 2));
  while (begin >= extent) begin -= 2;
  const int end = std::max(2 * static_cast<int>(std::lround(to * extent / 2)), begin + 2);
  return {begin, std::min(end, extent) - begin};
}

Picture cropped(const Picture& in, const Box& box) {
  const auto [left, width] = even_span(box.x0, box.x1, in.y.width);
  const auto [top, height] = even_span(box.y0, box.y1, in.y.height);
  return window(in, left, top, {width, height});
}

TEST_P(CropTest, RoundsToEvenPixels) {
  check(
      "[crop: {box: [0.13, 0.25, 0.77, 1]}]",
      [](const Picture& in) { return Outcome{cropped(in, {0.13, 0.25, 0.77, 1})}; }, 0, uhd);
  check("[crop: {box: [0, 0, 1, 1]}]", [](const Picture& in) { return Outcome{in}; });
}

TEST_P(CropTest, CarriesTheMask) {
  check(after_level(128, "crop: {box: [0.5, 0.1, 1, 0.6]}"), [](const Picture& in) {
    const Picture kept = cropped(in, {0.5, 0.1, 1, 0.6});
    return Outcome{kept, level_mask(kept, 128)};
  });
}

TEST_P(CropTest, CoordinatesStayThoseOfTheSource) {
  const Picture picture = random_picture({80, 40}, 1);
  EXPECT_TRUE(same_picture(
      run("[crop: {box: [0.5, 0, 1, 1]}, crop: {box: [0.25, 0.5, 0.75, 1]}]", picture).picture,
      window(picture, 40, 20, {20, 20})));
}

}  // namespace
}  // namespace cutwater::test
