#include <fmt/ranges.h>

#include "tests/stages/restore/direct_solve.hpp"
#include "tests/stages/restore/restoration.hpp"

namespace cutwater::test {
namespace {

using WholeRows = std::vector<std::vector<int>>;

const WholeRows disc{
    {0, 1, 1, 1, 0}, {1, 1, 1, 1, 1}, {1, 1, 1, 1, 1}, {1, 1, 1, 1, 1}, {0, 1, 1, 1, 0}};
/// A shake to the right and down, which no flip or transposition leaves alone.
const WholeRows lopsided{{0, 0, 0, 0, 0, 0, 0}, {0, 0, 0, 4, 3, 1, 0}, {0, 0, 0, 0, 1, 2, 2}};

std::string deblur(const WholeRows& kernel, const std::string& more = "") {
  return fmt::format("[deblur: {{kernel: {}, {}}}]", kernel, more);
}

Field direct_deblur(Plane luma, const WholeRows& kernel, double damping) {
  const Size window{static_cast<int>(kernel[0].size()), static_cast<int>(kernel.size())};
  double sum = 0;
  for_each_position(window, [&](int i, int j) { sum += kernel[j][i]; });

  Field field(luma);
  Matrix blur;
  for_each_position(field.size, [&](int x, int y) {
    for_each_position(window, [&](int i, int j) {
      if (kernel[j][i] == 0) return;
      const int source = field.index(x + i - window.width / 2, y + j - window.height / 2);
      blur.push_back({field.index(x, y), source, kernel[j][i] / sum});
    });
  });
  field.values = solve_damped(blur, field.values, damping);
  return field;
}

Reference direct(const WholeRows& kernel, double damping) {
  return [=](Picture picture) {
    picture.y = direct_deblur(picture.y, kernel, damping).rounded();
    return Outcome{picture};
  };
}

CUTWATER_STAGE_SUITE(DeblurTest);

TEST_P(DeblurTest, SharpensABlurredStep) {
  const Picture soft = grey_picture(plane_of({{40, 40, 40, 80, 160, 200, 200, 200}}));
  EXPECT_TRUE(same_samples(run(deblur({{1, 2, 1}}, "damping: 1e-6, tolerance: 10"), soft).picture.y,
                           plane_of({{40, 40, 40, 40, 200, 200, 200, 200}})));
}

TEST_P(DeblurTest, MatchesADirectSolve) {
  check(deblur(disc), direct(disc, 0.01), 1, {90, 70});
  check(deblur(lopsided), direct(lopsided, 0.01), 1, {90, 70});
  check(deblur({{-1}, {-5}, {2}}, "damping: 0.3"), direct({{-1}, {-5}, {2}}, 0.3), 1);
}

TEST_P(DeblurTest, IsWithinOneOfRealArithmeticWithAnyWindow) {
  for (const Size window : {Size{1, 1}, {9, 3}, {11, 11}, {3, 17}, {31, 31}}) {
    const OwnedPlane weights = random_plane(window, 1);
    WholeRows kernel;
    for (int y = 0; y < window.height; ++y) {
      kernel.emplace_back(weights.row(y), weights.row(y) + window.width);
    }
    for (const Size size : {Size{1, 1}, {6, 3}, {37, 20}}) {
      const Picture picture = random_picture(size, 2);
      const Outcome outcome = run(deblur(kernel, "damping: 0.002"), picture);
      EXPECT_LT(direct_deblur(picture.y, kernel, 0.002).worst_error_of(outcome.picture.y), 1)
          << window.width << "x" << window.height << " on a width of " << size.width;
    }
  }
}

TEST_P(DeblurTest, RegainsFourDecibelsOnBlurredFootage) {
  const Picture sharp = car_park();
  for (const WholeRows& kernel : {disc, lopsided}) {
    const Picture soft = run(fmt::format("[convolve: {{kernel: {}}}]", kernel), sharp).picture;
    const Outcome outcome = run(deblur(kernel), soft);
    EXPECT_GT(psnr(outcome.picture.y, sharp.y), psnr(soft.y, sharp.y) + 4);
    EXPECT_TRUE(outcome.solves.at(0).converged);
  }
}

TEST(DeblurSettings, RefuseWhatCannotWork) {
  expect_refused("[deblur]", "kernel");
  expect_refused("[deblur: {kernel: [[-1, 0, 1]]}]", "sum to 0");
  expect_refused("[deblur: {kernel: [[0.1, 0.2, -0.3]]}]", "sum to 0");
  expect_refused("[deblur: {kernel: [[0]]}]", "sum to 0");
  expect_refused("[deblur: {kernel: [[1, 1]]}]", "odd");
  expect_refused(deblur(disc, "damping: 0"), "damping");
}

}  // namespace
}  // namespace cutwater::test
