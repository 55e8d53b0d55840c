#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(RgbFilterTest);

using WeightRows = std::vector<std::vector<double>>;
using Layer = std::vector<std::vector<WeightRows>>;

Reference each_pixel(const std::function<Triple(double r, double g, double b)>& map) {
  return [=](const Picture& in) {
    return Outcome{from_rgb(in, [&](int x, int y) { return std::apply(map, rgb_at(in, x, y)); })};
  };
}

Layer random_layer(Size window, double largest) {
  std::mt19937 random(window.width);
  std::uniform_real_distribution weight(-largest, largest);
  Layer layer(3, std::vector<WeightRows>(3, WeightRows(window.height)));
  for (auto& kernels : layer) {
    for (WeightRows& kernel : kernels) {
      for (auto& row : kernel)
        std::generate_n(std::back_inserter(row), window.width, [&] { return weight(random); });
    }
  }
  return layer;
}

double correlate(const std::vector<WeightRows>& kernels, const Picture& picture, int x, int y) {
  const int height = static_cast<int>(kernels[0].size());
  const int width = static_cast<int>(kernels[0][0].size());
  double sum = 0;
  for (int j = 0; j < height; ++j) {
    for (int i = 0; i < width; ++i) {
      const Triple rgb = rgb_at(picture, x + i - width / 2, y + j - height / 2);
      for (int in = 0; in < 3; ++in) sum += kernels[in][j][i] * rgb[in];
    }
  }
  return sum;
}

Reference convolved(const Layer& layer, double divisor, double offset) {
  return [=](const Picture& in) {
    return Outcome{from_rgb(in, [&](int x, int y) {
      Triple out{};
      for (int c = 0; c < 3; ++c) out[c] = correlate(layer[c], in, x, y) / divisor + offset;
      return out;
    })};
  };
}

std::string layer_stage(const Layer& layer, double divisor, double offset) {
  return fmt::format("[convolve: {{rgb_kernel: {}, divisor: {}, offset: {}}}]", layer, divisor,
                     offset);
}

TEST_P(RgbFilterTest, ColorMultipliesByTheMatrix) {
  check("[color: {matrix: [[0.4, 0.8, 0.2], [0, -1, 0.5], [1.5, 0, 0]], offset: [-10, 200, 0.5]}]",
        each_pixel([](double r, double g, double b) {
          return Triple{0.4 * r + 0.8 * g + 0.2 * b - 10, 200 - g + 0.5 * b, 1.5 * r + 0.5};
        }),
        1, uhd);
}

TEST_P(RgbFilterTest, AdjustScalesAndShifts) {
  for (const auto& [gain, offset] : {std::pair{1.0, 0.0}, {1.3, -20}, {-1, 255}, {60.7, -7000}}) {
    check(fmt::format("[adjust: {{gain: {}, offset: {}}}]", gain, offset),
          each_pixel([gain = gain, offset = offset](double r, double g, double b) {
            return Triple{gain * r + offset, gain * g + offset, gain * b + offset};
          }),
          1);
  }
}

TEST_P(RgbFilterTest, FullRangeGreyIsExactWithHalvesUp) {
  const auto ramp = [](const Painter& level) {
    Picture picture = grey_picture(paint({256, 2}, level));
    picture.color.full_range = true;
    return picture;
  };
  const Picture all_levels = ramp([](int x, int) { return x; });
  EXPECT_TRUE(same_picture(run("[adjust]", all_levels).picture, all_levels));
  EXPECT_TRUE(same_picture(run("[adjust: {gain: 0.5}]", all_levels).picture,
                           ramp([](int x, int) { return (x + 1) / 2; })));
}

TEST_P(RgbFilterTest, RedHasThePublishedValuesOfEachStandard) {
  const auto red = [](int height, ColorTags tags) {
    Picture picture = random_picture({2, height}, 1);
    picture.color = tags;
    const Picture out = run("[adjust: {gain: 0, offset: [255, 0, 0]}]", picture).picture;
    return std::array<int, 3>{out.y.at(0, 0), out.cb.at(0, 0), out.cr.at(0, 0)};
  };
  EXPECT_EQ(red(719, {}), (std::array{81, 90, 240}));
  EXPECT_EQ(red(720, {}), (std::array{63, 102, 240}));
  EXPECT_EQ(red(720, {.matrix = 5}), (std::array{81, 90, 240}));
  EXPECT_EQ(red(2, {.matrix = 9}), (std::array{74, 97, 240}));
  EXPECT_EQ(red(2, {.full_range = true}), (std::array{76, 85, 255}));
}

TEST_P(RgbFilterTest, KernelsOfEveryShapeCorrelate) {
  for (const Size window : {Size{1, 1}, {3, 3}, {5, 5}, {31, 1}, {3, 9}}) {
    const Layer layer = random_layer(window, 1);
    check(layer_stage(layer, 2.5, 100), convolved(layer, 2.5, 100), 1, {150, 70});
  }
}

TEST_P(RgbFilterTest, LargeWeightsDoNotOverflow) {
  const Layer layer = random_layer({3, 3}, 12);
  check(layer_stage(layer, 1, 128), convolved(layer, 1, 128), 1);
}

TEST_P(RgbFilterTest, ManySmallWeightsKeepTheirSum) {
  const Layer layer(3, std::vector<WeightRows>(3, WeightRows(31, std::vector<double>(31, 1))));
  const Picture flat = grey_picture(paint({9, 5}, [](int, int) { return 230; }));
  EXPECT_TRUE(same_picture(run(layer_stage(layer, 3 * 31 * 31, 0), flat).picture, flat));
}

}  // namespace
}  // namespace cutwater::test
