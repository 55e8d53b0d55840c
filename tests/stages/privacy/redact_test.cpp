#include <cmath>

#include <fmt/core.h>

#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(RedactTest);
CUTWATER_STAGE_SUITE(CutoutTest);

const Polygon arrow{{0.1, 0.1}, {0.9, 0.5}, {0.1, 0.9}, {0.4, 0.5}};
const std::string arrow_yaml = "polygons: [[[0.1, 0.1], [0.9, 0.5], [0.1, 0.9], [0.4, 0.5]]]";

/// The mean of a block. The last one lies flush with the plane's end, rounded up to a whole `cell`.
double block_mean(Plane plane, int column, int row, int side, int cell) {
  const auto span = [&](int index, int extent) {
    const int end =
        std::min((std::clamp(index, 0, (extent - 1) / side) + 1) * side, round_up(extent, cell));
    return std::pair{std::max(end - side, 0), end};
  };
  const auto [left, right] = span(column, plane.width);
  const auto [top, bottom] = span(row, plane.height);
  double sum = 0;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) sum += plane.clamped(x, y);
  }
  return sum / (right - left) / (bottom - top);
}

double box_curve(double distance) { return std::abs(distance) < 0.5 ? 1 : 0; }

double spline_curve(double distance) {
  const double d = std::abs(distance);
  return d < 0.5 ? 0.75 - d * d : 0.5 * std::pow(std::max(1.5 - d, 0.0), 2);
}

/// The blocks' means, each spread by `curve`.
Picture coarse(const Picture& in, double (*curve)(double)) {
  const int longer = std::max(in.y.width, in.y.height);
  const int block = round_up(std::max(static_cast<int>(std::lround(longer / 24.0)), 1), 16);
  const auto spread = [&](Plane plane, int side, int cell) {
    const OwnedPlane means =
        paint({divide_up(plane.width, side), divide_up(plane.height, side)},
              [&](int x, int y) { return std::lround(block_mean(plane, x, y, side, cell)); });
    return paint(plane.size(), [&](int x, int y) {
      double sum = 0;
      for (int j = y / side - 1; j <= y / side + 1; ++j) {
        for (int i = x / side - 1; i <= x / side + 1; ++i) {
          sum += means.clamped(i, j) * curve((x + 0.5) / side - i - 0.5) *
                 curve((y + 0.5) / side - j - 0.5);
        }
      }
      return std::lround(sum);
    });
  };
  return {spread(in.y, block, 16), spread(in.cb, block / 2, 8), spread(in.cr, block / 2, 8),
          in.color};
}

Picture painted_inside(const Picture& in, const Picture& paint, Plane region) {
  return painted_over(in, paint, [&](int x, int y) { return region.at(x, y) != 0; });
}

Picture blackened(const Picture& in, Plane region) {
  return painted_inside(in, solid_like(in, {0, 0, 0}), region);
}

OwnedPlane grown(Plane mask, int radius) {
  OwnedPlane out = paint(mask.size(), [](int, int) { return 0; });
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask.at(x, y) == 0) continue;
      for (int j = -radius; j <= radius; ++j) {
        for (int i = -radius; i <= radius; ++i) {
          if (i * i + j * j <= radius * radius) out.clamped(x + i, y + j) = 255;
        }
      }
    }
  }
  return out;
}

TEST_P(RedactTest, PolygonsNeedNoMaskInAnyStyle) {
  const auto style = [](const std::string& settings, int tolerance, Size largest,
                        const auto& paint_for) {
    check(
        fmt::format("[redact: {{foreground: false, {}, {}}}]", arrow_yaml, settings),
        [&](const Picture& in) {
          return Outcome{painted_inside(in, paint_for(in), rasterize({&arrow, 1}, {in.size()}))};
        },
        tolerance, largest);
  };
  style("style: pixelate", 0, uhd, [](const Picture& in) { return coarse(in, box_curve); });
  style("style: blur", 1, {1283, 721}, [](const Picture& in) { return coarse(in, spline_curve); });
  style("style: fill, color: orange", 0, {331, 203},
        [](const Picture& in) { return solid_like(in, {255, 165, 0}); });
  style("style: background", 0, {331, 203},
        [](const Picture& in) { return solid_like(in, {0, 0, 0}); });
}

TEST_P(RedactTest, GrowsTheForegroundByADisc) {
  for (const double grow : {0.0, 0.02, 0.1}) {
    check(after_level(255, fmt::format("redact: {{style: fill, hold: 0s, grow: {}}}", grow)),
          [&](const Picture& in) {
            const OwnedPlane mask = level_mask(in, 255);
            return Outcome{
                blackened(in, grown(mask, static_cast<int>(std::ceil(grow * mask.height)))), mask};
          });
  }
}

TEST_P(RedactTest, GrowsAcrossSeveralWords) {
  for (const int radius : {31, 32, 33, 64, 90}) {
    const Picture in = bright_box({301, 200}, 127, 70, 130, 72);
    const std::string stage = fmt::format("redact: {{style: fill, grow: {}}}", radius / 200.0);
    EXPECT_TRUE(same_picture(run(after_level(128, stage), in).picture,
                             blackened(in, grown(level_mask(in, 128), radius))))
        << radius;
  }
}

TEST_P(RedactTest, HoldsForTheSameTimeAtAnyRate) {
  const auto walker = [](int step) { return bright_box({77, 9}, step, 2, step + 1, 9); };
  for (const int fps : {5, 25, 60}) {
    std::vector<Picture> pictures(70);
    std::ranges::generate(pictures, [&, step = 0]() mutable { return walker(step++); });
    const auto outcomes =
        run(stages_from(after_level(128, "redact: {style: fill, grow: 0, hold: 400ms}")),
            as_frames(pictures, fps));
    for (int step = 0; step < 70; ++step) {
      const OwnedPlane trail =
          level_mask(bright_box({77, 9}, step - fps * 2 / 5, 2, step + 1, 9), 128);
      ASSERT_TRUE(same_picture(outcomes[step].picture, blackened(pictures[step], trail)))
          << "frame " << step << " at " << fps;
    }
  }
}

TEST_P(RedactTest, CropDoesNotMakeBlocksFiner) {
  const Picture in = random_picture({768, 64}, 1);
  const std::string crop = "crop: {box: [0, 0, 0.25, 1]}";
  const std::string redact = "redact: {foreground: false, " + arrow_yaml + "}";
  EXPECT_TRUE(same_picture(run(fmt::format("[{}, {}]", crop, redact), in).picture,
                           run(fmt::format("[{}, {}]", redact, crop), in).picture));
}

TEST_P(CutoutTest, ReplacesTheBackground) {
  const auto cut_out = [](const Picture& in, const Picture& paint) {
    const OwnedPlane mask = level_mask(in, 100);
    return Outcome{painted_over(in, paint, [&](int x, int y) { return mask.at(x, y) == 0; }), mask};
  };
  check(after_level(100, "cutout: {background: blue}"),
        [&](const Picture& in) { return cut_out(in, solid_like(in, {0, 0, 255})); });
  check(
      after_level(100, "cutout"),
      [&](const Picture& in) { return cut_out(in, coarse(in, spline_curve)); }, 1);
}

}  // namespace
}  // namespace cutwater::test
