// Over seeded random lists of stages: what is inside a filled polygon changes no output pixel.

#include <random>

#include <fmt/ranges.h>

#include "core/picture/polygon.hpp"
#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(PolygonProperty);

class RandomCase {
 public:
  explicit RandomCase(unsigned seed) : random_(seed) {
    const double x = number(25, 50) / 100.0, y = number(25, 50) / 100.0;
    const auto offset = [&] { return number(20, 150) / 1000.0; };
    polygon = {{x, y}, {x + offset(), y + offset() / 4}, {x + offset() / 2, y + offset()}};
    size = {number(90, 160), number(70, 120)};
  }

  int number(int min, int max) { return min + static_cast<int>(random_() % (max - min + 1)); }

  std::string fill() const {
    std::vector<std::string> corners;
    for (const Point corner : polygon)
      corners.push_back(fmt::format("[{}, {}]", corner.x, corner.y));
    return fmt::format("redact: {{style: fill, foreground: false, polygons: [[{}]]}}",
                       fmt::join(corners, ", "));
  }

  /// A stage that makes no difference of one level larger.
  std::string smooth_stage() {
    return one_of(
        {fmt::format("scale: {{width: {}}}", number(50, 420)),
         fmt::format("scale: {{width: {}, height: {}}}", number(50, 300), number(50, 300)),
         fmt::format("crop: {{box: [0.{}, 0.1, 0.9, 1]}}", number(0, 4)),
         fmt::format("median: {{size: {}}}", 2 * number(1, 2) + 1),
         fmt::format("gaussian: {{size: {}}}", 2 * number(1, 2) + 1)});
  }

  std::string any_stage() {
    if (number(0, 1) == 0) return smooth_stage();
    const std::string mask = "graphcut: {model: threshold, level: 128, smoothness: 30}";
    return one_of({"sobel", "convolve: {kernel: [[-1, 3, -1]]}", "adjust: {gain: 1.4}",
                   "color: {matrix: [[0, 1, 0], [0, 0, 1], [1, 0, 0]]}", mask + ", overlay",
                   mask + ", cutout", mask + ", redact: {style: pixelate, grow: 0.02}",
                   "redact: {style: blur, foreground: false, polygons: [[[0, 0], [1, 0], [0, 1]]]}",
                   "inpaint: {polygons: [[[0.2, 0.2], [0.7, 0.3], [0.4, 0.6]]]}"});
  }

  Polygon polygon;
  Size size;

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_;
};

void expect_independent(Backend backend, const RandomCase& trial,
                        const std::vector<std::string>& stages, int tolerance) {
  const std::string yaml = fmt::format("[{}]", fmt::join(stages, ", "));
  const Picture plain = random_picture(trial.size, 1);
  const OwnedPlane inside = rasterize({&trial.polygon, 1}, {trial.size});
  const Picture secret = painted_over(plain, random_picture(trial.size, 2),
                                      [&](int x, int y) { return inside.at(x, y) != 0; });
  Collector results;
  for (const Picture& picture : {plain, secret}) {
    const auto channel = processor_of(backend).open(stages_from(yaml), WhenFull::wait, results);
    channel->submit({picture});
    channel->flush();
  }
  SCOPED_TRACE(fmt::format("{}x{} through {}", trial.size.width, trial.size.height, yaml));
  expect_same(results.outcomes.at(1), results.outcomes.at(0), tolerance);
}

TEST_P(PolygonProperty, HoldsExactlyAfterAnyStages) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    RandomCase trial(seed);
    std::vector<std::string> stages(trial.number(1, 4));
    for (std::string& stage : stages) stage = trial.any_stage();
    stages.push_back(trial.fill());
    if (seed % 4 == 0) stages.push_back(trial.any_stage());
    expect_independent(GetParam(), trial, stages, 0);
  }
}

TEST_P(PolygonProperty, HoldsWithinOneLevelAfterASolver) {
  for (unsigned seed = 0; seed < 16 && !HasFailure(); ++seed) {
    RandomCase trial(seed);
    const char* solver = seed % 2 == 0 ? "diffuse: {edge: 1000}" : "deblur: {kernel: [[1, 2, 1]]}";
    expect_independent(GetParam(), trial, {solver, trial.smooth_stage(), trial.fill()}, 1);
  }
}

TEST_P(PolygonProperty, AGraphcutIgnoresAsMuchMoreAsTheFiltersBeforeItSpread) {
  const Picture white = grey_picture(paint({100, 20}, [](int, int) { return 235; }));
  const Outcome outcome =
      run("[median: {size: 5}, gaussian: {size: 3, planes: luma}, "
          "graphcut: {model: threshold, level: 128, smoothness: 0}]",
          white);
  const Outcome redacted = run(
      "[redact: {style: fill, color: white, foreground: false, "
      "polygons: [[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]]}, median: {size: 5}, "
      "gaussian: {size: 3, planes: luma}, graphcut: {model: threshold, level: 128, smoothness: 0}]",
      white);
  EXPECT_EQ(outcome.mask->at(54, 10), 255);
  EXPECT_EQ(redacted.mask->at(54, 10), 0);
  EXPECT_EQ(redacted.mask->at(55, 10), 255);
}

TEST_P(PolygonProperty, TheMarginAfterAFourfoldScaleIsNoWiderThanNeeded) {
  const Picture grey = grey_picture(paint({100, 100}, [](int, int) { return 128; }));
  const Picture shown = run("[median, scale: {width: 400}, redact: {style: fill, foreground: "
                            "false, polygons: [[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]]}]",
                            grey)
                            .picture;
  EXPECT_EQ(shown.y.at(212, 200), 16);
  EXPECT_EQ(shown.y.at(220, 200), 128);
}

}  // namespace
}  // namespace cutwater::test
