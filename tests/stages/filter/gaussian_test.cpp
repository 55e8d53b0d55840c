#include <fmt/core.h>
#include <opencv2/imgproc.hpp>

#include "core/base/error.hpp"
#include "tests/stages/filter/linear_reference.hpp"

namespace cutwater::test {
namespace {

PlainCorrelation plain_gaussian(Size size, double sigma = 0) {
  return {product_of(cv::getGaussianKernel(size.width, sigma),
                     cv::getGaussianKernel(size.height, sigma))};
}

CUTWATER_STAGE_SUITE(GaussianTest);

TEST_P(GaussianTest, SpreadsADot) {
  const Picture dot = grey_picture(plane_of({{0, 0, 0}, {0, 160, 0}, {0, 0, 0}}));
  EXPECT_TRUE(same_samples(run("[gaussian]", dot).picture.y,
                           plane_of({{10, 20, 10}, {20, 40, 20}, {10, 20, 10}})));
}

TEST_P(GaussianTest, IsExactUpToSize7) {
  check("[gaussian]", plain_gaussian({3, 3}), 0, uhd);
  for (const Size size : {Size{1, 1}, {5, 5}, {7, 7}, {3, 7}, {5, 1}}) {
    check(fmt::format("[gaussian: {{size: [{}, {}]}}]", size.width, size.height),
          plain_gaussian(size));
  }
}

TEST_P(GaussianTest, IsWithinOneAtEveryLargerSize) {
  for (int side = 9; side <= 31; side += 2) {
    check(fmt::format("[gaussian: {{size: {}}}]", side), plain_gaussian({side, side}), 1,
          two_tiles);
  }
  check("[gaussian: {size: [31, 3]}]", plain_gaussian({31, 3}), 1);
  check("[gaussian: {size: [1, 19]}]", plain_gaussian({1, 19}), 1);
}

TEST_P(GaussianTest, FollowsSigma) {
  for (const double sigma : {0.01, 0.5, 2.0, 1000.0}) {
    for (const int side : {3, 13}) {
      check(fmt::format("[gaussian: {{size: {}, sigma: {}}}]", side, sigma),
            plain_gaussian({side, side}, sigma), 1, two_tiles);
    }
  }
}

TEST_P(GaussianTest, KeepsEveryFlatLevel) {
  const Picture bands = grey_picture(paint({8, 256}, [](int, int y) { return y; }));
  EXPECT_TRUE(same_picture(run("[gaussian: {size: [31, 1], sigma: 9}]", bands).picture, bands));
}

TEST_P(GaussianTest, CanLeaveChromaAlone) {
  PlainCorrelation reference = plain_gaussian({5, 5});
  reference.luma_only = true;
  check("[gaussian: {size: 5, planes: luma}]", reference);
}

TEST(GaussianSettings, RefuseWhatIsOutOfRange) {
  for (const char* settings : {"size: 4", "size: 33", "sigma: -1", "planes: chroma"}) {
    EXPECT_THROW(stages_from(fmt::format("[gaussian: {{{}}}]", settings)), UsageError) << settings;
  }
}

}  // namespace
}  // namespace cutwater::test
