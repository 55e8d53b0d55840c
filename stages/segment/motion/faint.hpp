#pragma once

#include "stages/segment/motion/evidence.hpp"

/// Changes that are too faint for the mask, but that redaction should cover: a dark head before a
/// dark wall, or anyone in dim light. The mask wants a change well above a fixed floor, and
/// discounts shadows. Here a change need only stand out from the cell's own noise, over an area.
namespace cutwater::motion {

/// Scores each cell's residuals, in sixteenths of a tolerance that follows the cell's noise.
struct ScoreFaint {
  Grid<Residuals> residuals;
  Cells cells;
  const Scene* scene;
  Plane scores;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    scores.at(x, y) = scene->warm() ? static_cast<std::uint8_t>(score(x, y)) : 0;
  }

  CUTWATER_PORTABLE int score(int x, int y) const {
    const Residuals residual = residuals.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    // Soft shadows and flicker change a surface in proportion to its brightness.
    const int shading = cells.mean.at(x, y).y * faint_shading >> 12;
    const int luma_tolerance = Compare::tolerance(spread.luma, faint_luma_floor) + shading;
    const int texture_tolerance = Compare::tolerance(spread.texture, faint_texture_floor);
    return Compare::relative(residual.luma, luma_tolerance, 40) +
           Compare::relative(residual.texture, texture_tolerance, 32);
  }
};

/// Marks the cells around which the mean score is high.
struct MarkFaint {
  Plane scores, faint;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    int sum = 0;
    if (2 * scores.at(x, y) >= faint_threshold) {
      const auto add = [&](int /*i*/, int column, int row) { sum += scores.at(column, row); };
      around(scores.size(), x, y, 1, add);
      around(scores.size(), x, y, 2, add);
    }
    faint.at(x, y) = sum >= 18 * faint_threshold ? 255 : 0;
  }
};

}  // namespace cutwater::motion
