#include <cmath>
#include <random>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "stages/filter/linear_filter.hpp"
#include "tests/stages/filter/linear_reference.hpp"

namespace cutwater::test {
namespace {

Rows fractional(Size size, double least, double most, unsigned seed = 1) {
  std::mt19937 random(seed + size.area());
  Rows kernel(size.height, std::vector<double>(size.width));
  for (auto& row : kernel) {
    for (double& weight : row) weight = std::uniform_real_distribution(least, most)(random);
  }
  return kernel;
}

Rows whole(Size size, double least, double most, unsigned seed = 1) {
  Rows kernel = fractional(size, least, most, seed);
  for (auto& row : kernel) {
    for (double& weight : row) weight = std::round(weight);
  }
  return kernel;
}

Rows separable(Rows (*random)(Size, double, double, unsigned), Size size, double least,
               double most) {
  return product_of(random({size.width, 1}, least, most, 2)[0],
                    random({size.height, 1}, least, most, 3)[0]);
}

PlainCorrelation normalised(const Rows& kernel) { return {kernel, sum_of(kernel)}; }

std::string yaml_of(const PlainCorrelation& correlation) {
  return fmt::format("[convolve: {{kernel: {}, divisor: {}, offset: {}, planes: {}}}]",
                     correlation.kernel, correlation.divisor, correlation.offset,
                     correlation.luma_only ? "luma" : "all");
}

LinearFilter filter_of(const PlainCorrelation& correlation) {
  return LinearFilter::of(std::get<Convolve>(stages_from(yaml_of(correlation)).front()));
}

class ConvolveTest : public StageTest {
 protected:
  static void exact(const PlainCorrelation& correlation, Size largest = two_tiles) {
    check(yaml_of(correlation), correlation, 0, largest);
  }

  static void within_one(const PlainCorrelation& correlation) {
    check(yaml_of(correlation), correlation, 1, two_tiles);
  }
};

INSTANTIATE_TEST_SUITE_P(, ConvolveTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(ConvolveTest, DoesNotFlipTheKernel) {
  const Picture picture = grey_picture(plane_of({{1, 2, 3}, {4, 5, 6}}));
  EXPECT_TRUE(same_samples(
      run("[convolve: {kernel: [[0, 0, 0], [0, 0, 0], [0, 0, 1]]}]", picture).picture.y,
      plane_of({{5, 6, 6}, {5, 6, 6}})));
}

TEST_P(ConvolveTest, DividesByTheSumUnlessThatIsZero) {
  check("[convolve: {kernel: [[1, 2, 3]]}]", PlainCorrelation{{{1, 2, 3}}, 6});
  check("[convolve: {kernel: [[-1, -2, 1]]}]", PlainCorrelation{{{-1, -2, 1}}, -2});
  check("[convolve: {kernel: [[-1, 0, 1]], offset: 128}]", PlainCorrelation{{{-1, 0, 1}}, 1, 128});
  check("[convolve: {kernel: [[0.1, 0.2, -0.3]]}]", PlainCorrelation{{{0.1, 0.2, -0.3}}}, 1);
  check("[convolve: {kernel: [[0]], offset: 7}]", PlainCorrelation{{{0}}, 1, 7});
}

TEST_P(ConvolveTest, IsExactForWholeWeightsOfEverySize) {
  for (int side = 1; side <= 31; side += 2) exact(normalised(whole({side, side}, -3, 9)));
  for (const Size size : {Size{31, 3}, {3, 31}, {17, 19}, {19, 17}, {5, 3}}) {
    exact(normalised(whole(size, -3, 9)));
  }
}

TEST_P(ConvolveTest, IsExactForSeparableWholeWeights) {
  for (const Size size :
       {Size{3, 5}, {7, 7}, {17, 17}, {19, 5}, {5, 19}, {31, 31}, {31, 1}, {1, 31}}) {
    const PlainCorrelation correlation = normalised(separable(whole, size, -2, 6));
    EXPECT_TRUE(filter_of(correlation).passes);
    exact(correlation);
  }
  for (const int taps : {5, 19}) {
    std::vector<double> column(taps, 1);
    exact({product_of({1, -2, 3}, column), 0x1p-30});
    column.front() = -300;
    column.back() = 32000;
    exact({product_of({-63, 128, -65}, column), 3e4, 128});
    exact({product_of({-63, 128, -65}, column), 0x1p-10});
  }
}

TEST_P(ConvolveTest, IsExactAt4K) {
  exact(normalised(whole({5, 3}, -3, 9)), uhd);
  exact(normalised(product_of({1, 2, 3, 2, 1}, {1, 5, 1})), uhd);
}

TEST_P(ConvolveTest, IsExactForWeightsOfEveryMagnitude) {
  exact({{{127, -128, 127}, {-128, 127, -128}, {127, 1, 127}}, 252});
  exact({product_of({1, 2, 1}, std::vector<double>(19, 1)), 64});
  exact({whole({19, 3}, -3, 9), 128});
  exact({{{128, -129, 128}, {-129, 128, -129}, {128, 1, 128}}, 254});
  for (const double most : {3e4, 4e5, 1e7, 1e9}) {
    exact(normalised(whole({5, 5}, -most / 2, most)));
    exact(normalised(whole({19, 3}, -most / 2, most)));
  }
  const std::vector<double> binomial{1, 12, 66, 220, 495, 792, 924, 792, 495, 220, 66, 12, 1};
  exact(normalised(product_of(binomial, binomial)));
}

TEST_P(ConvolveTest, RoundsHalvesUpWithAnyDivisor) {
  for (const double divisor : {2.0, 6.0, -6.0, 14.0, 2.5, 0.25, 0x1p-30, 1e12}) {
    exact({whole({3, 3}, -2, 2), divisor, 100});
    exact({{{1, -2, 1, 3, 0}}, divisor, -20.5});
  }
  const Picture ramp = grey_picture(plane_of({{0, 1, 2, 3, 5}}));
  EXPECT_TRUE(same_samples(run("[convolve: {kernel: [[1]], divisor: 0.4}]", ramp).picture.y,
                           plane_of({{0, 3, 5, 8, 13}})));
}

TEST_P(ConvolveTest, IsWithinOneForFractionalWeights) {
  for (const Size size : {Size{1, 1}, {3, 3}, {7, 7}, {15, 15}, {31, 31}, {21, 5}}) {
    within_one(normalised(fractional(size, -0.3, 1)));
    within_one(normalised(separable(fractional, size, -0.3, 1)));
  }
  within_one({fractional({31, 31}, -1, 1), 1, 128});
  within_one({separable(fractional, {9, 9}, -3, 3), 1, 128});
  within_one({fractional({3, 5}, -1e6, 1e6), 1, -65535});
  within_one(normalised(fractional({5, 5}, 0, 1e-9)));
}

TEST_P(ConvolveTest, IsWithinOneOnThePictureThatAddsUpItsErrors) {
  const Size size{31, 31};
  for (const Rows& kernel : {fractional(size, 0, 1), separable(fractional, size, 0, 1)}) {
    const PlainCorrelation correlation = normalised(kernel);
    const LinearFilter filter = filter_of(correlation);
    const double unit =
        std::ldexp(filter.luma.scale, filter.passes ? -filter.passes->row_shift : 0);
    const Picture worst = grey_picture(paint(size, [&](int x, int y) {
      return filter.kernel.at(x, y) * unit > kernel[y][x] / correlation.divisor ? 255 : 0;
    }));
    for (const double offset : {0.0, 0.25, 0.5, 0.75}) {
      const PlainCorrelation shifted{kernel, correlation.divisor, offset};
      EXPECT_NEAR(run(yaml_of(shifted), worst).picture.y.at(15, 15), shifted.real(worst.y, 15, 15),
                  1);
    }
  }
}

TEST_P(ConvolveTest, CanLeaveChromaAlone) { exact({whole({3, 3}, -4, 4), 3, 50, true}); }

TEST(LinearFilter, FindsOnlySeparableKernelsSeparable) {
  EXPECT_TRUE(filter_of(normalised(separable(fractional, {31, 31}, 0, 1))).passes);
  EXPECT_FALSE(filter_of(normalised(fractional({5, 3}, 0, 1))).passes);
  EXPECT_FALSE(filter_of({{{1, 2, 3, 2, 1}, {2, 4, 6, 4, 2}, {1, 2, 3, 2, 2}}}).passes);
}

TEST(Rounding, QuickFormsEqualTheExactOneOnEverySum) {
  constexpr int max_sum = 300'000;
  for (const double divisor : {1.0, 3.0, 6.0, -10.0, 0.3, 159.0, 273.0, 961.0, 1024.0, 65538.0}) {
    for (const double offset : {0.0, 128.0, -77.5}) {
      const Rounding exact = Rounding::nearest(offset == 128 ? 128 * 9 : 0, divisor, offset);
      const auto fixed = FixedRounding::matching(exact, max_sum);
      ASSERT_TRUE(fixed) << divisor << " " << offset;
      const auto shifting = ShiftRounding::matching(exact, max_sum);
      EXPECT_TRUE(shifting || (divisor != 1 && divisor != 1024));
      int differences = 0;
      for (int sum = -max_sum; sum <= max_sum; ++sum) {
        differences += clamp((*fixed)(sum), 0, 255) != exact(sum);
        if (shifting) differences += clamp((*shifting)(sum), 0, 255) != exact(sum);
      }
      EXPECT_EQ(differences, 0) << divisor << " " << offset;
    }
  }
}

TEST(ConvolveSettings, SayWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"divisor: 2", "kernel"},
      {"kernel: [1, 2, 1]", "list of rows"},
      {"kernel: []", "odd number of rows"},
      {"kernel: [[1], [1]]", "odd number of rows"},
      {"kernel: [[1, 1]]", "odd number of columns"},
      {"kernel: [[1, 2, 1], [1, 2], [1, 2, 1]]", "equally long"},
      {"kernel: [[one]]", "number"},
      {"kernel: [[1]], divisor: 0", "must not be 0"},
      {"kernel: [[0.5, 0, -0.4999999]]", "set `divisor`"},
      {"rgb_kernal: []", "rgb_kernel"},
  };
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { stages_from(fmt::format("[convolve: {{{}}}]", wrong.first)); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(wrong.second)))
        << wrong.first;
  }
  EXPECT_THROW(stages_from(yaml_of({whole({33, 1}, 1, 1)})), UsageError);
}

}  // namespace
}  // namespace cutwater::test
