#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

Reference plain_sobel(double (*norm)(double gx, double gy)) {
  return [norm](const Picture& picture) {
    Picture edges = grey_picture(paint(picture.size(), [&](int x, int y) {
      const auto at = [&](int dx, int dy) { return picture.y.clamped(x + dx, y + dy); };
      const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
      const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
      return static_cast<int>(std::min(std::round(norm(gx, gy)), 255.0));
    }));
    edges.color = picture.color;
    edges.color.full_range = true;
    return Outcome{edges};
  };
}

double l1(double gx, double gy) { return std::abs(gx) + std::abs(gy); }
double mean(double gx, double gy) { return l1(gx, gy) / 2; }
double l2(double gx, double gy) { return std::sqrt(gx * gx + gy * gy); }

CUTWATER_STAGE_SUITE(SobelTest);

TEST_P(SobelTest, MarksBothSidesOfAStep) {
  const Outcome outcome =
      run("[sobel]", grey_picture(plane_of({{10, 10, 30, 30}, {10, 10, 30, 30}})));
  EXPECT_TRUE(same_samples(outcome.picture.y, plane_of({{0, 40, 40, 0}, {0, 40, 40, 0}})));
}

TEST_P(SobelTest, DefaultsToTheMeanNorm) { check("[sobel]", plain_sobel(mean), 0, uhd); }

TEST_P(SobelTest, MatchesTheReferenceInEachNorm) {
  check("[sobel: {norm: mean}]", plain_sobel(mean));
  check("[sobel: {norm: l1}]", plain_sobel(l1));
  check("[sobel: {norm: l2}]", plain_sobel(l2), 0, {1031, 577});
}

TEST(SobelSettings, RefuseAnUnknownNorm) {
  EXPECT_THAT([] { stages_from("[sobel: {norm: l3}]"); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("l2")));
}

}  // namespace
}  // namespace cutwater::test
