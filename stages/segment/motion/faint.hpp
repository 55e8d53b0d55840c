#pragma once

#include "stages/segment/motion/evidence.hpp"

/// Changes that are too faint for the mask, but that redaction should cover: a dark head before a
/// dark wall, or anyone in dim light. The mask wants a change well above a fixed floor, and
/// discounts shadows. Here a change need only stand out from the cell's own noise, over an area.
namespace cutwater::motion {

/// Scores each cell's residuals, in sixteenths of a tolerance that follows the cell's noise.
struct ScoreFaint {
  PackedGrid<Residuals> residuals;
  PackedGrid<Mean> mean;
  PackedGrid<Spread> spreads;
  const Scene* scene;
  Plane scores;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int most = scene->most_bias > 0 ? 40 + 32 : 0;
    const Residuals residual = residuals.at(x, y);
    const Spread spread = spreads.at(x, y);
    // Soft shadows and flicker change a surface in proportion to its brightness.
    const int shading = mean.at(x, y).y * faint_shading >> 12;
    const int score =
        relative(residual.luma, tolerance(spread.luma, 16 * faint_luma_floor) + shading, 40) +
        relative(residual.texture, tolerance(spread.texture, 16 * faint_texture_floor), 32);
    // What the mask takes for a screen, for leaves or for light could be a person all the same.
    scores.at(x, y) = static_cast<std::uint8_t>(clamp(score, residual.doubtful * most, most));
  }
};

/// Marks the cells around which the mean score is high.
struct MarkFaint {
  Plane scores, faint;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    int sum = 0;
    const auto add = [&](int /*i*/, int column, int row) { sum += scores.at(column, row); };
    around(x, y, scores.height, 1, add);
    around(x, y, scores.height, 2, add);
    const bool marked = (2 * scores.at(x, y) >= faint_threshold) & (sum >= 18 * faint_threshold);
    faint.at(x, y) = marked ? 255 : 0;
  }
};

}  // namespace cutwater::motion
