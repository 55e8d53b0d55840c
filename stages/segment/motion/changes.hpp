#pragma once

#include "stages/segment/motion/state.hpp"

/// How a learned motion model follows a change of its settings.
namespace cutwater::motion {

/// After the ignored polygons have changed, marks the cells that they do not affect. The warm-up
/// that follows skips those cells, so it does not learn someone who keeps still there.
struct MarkUnchanged {
  /// In pixels. A `scale` blends a redacted polygon's edge with what lies beside it.
  static constexpr int margin = 4;

  Plane before, after;  ///< Of the picture's size, or without `data`.
  Size size;
  int shift;
  const Scene* scene;
  Grid<Candidate> candidates;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    Candidate& candidate = candidates.at(x, y);
    const bool learned = candidate.skips_warmup || scene->samples == WarmupSamples::count;
    candidate.skips_warmup = learned && unchanged(x, y);
  }

  CUTWATER_PORTABLE bool unchanged(int cell_x, int cell_y) const {
    const int right = smaller(((cell_x + 1) << shift) + margin, size.width);
    const int bottom = smaller(((cell_y + 1) << shift) + margin, size.height);
    for (int y = larger((cell_y << shift) - margin, 0); y < bottom; ++y) {
      for (int x = larger((cell_x << shift) - margin, 0); x < right; ++x) {
        if (inside(before, x, y) != inside(after, x, y)) return false;
      }
    }
    return true;
  }

  CUTWATER_PORTABLE static bool inside(Plane polygons, int x, int y) {
    return polygons.data != nullptr && polygons.at(x, y) != 0;
  }
};

struct RestartWarmup {
  Scene* scene;

  CUTWATER_PORTABLE void operator()(int /*x*/, int /*y*/) const { *scene = {}; }
};

/// Fills the background image's chroma from the cells. Only its luma is kept up by default.
struct FillBackgroundChroma {
  Grid<Mean> mean;
  int shift;
  Planes background;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const CellColor color = mean.clamped(2 * x >> shift, 2 * y >> shift).color(gain_one);
    background.cb.at(x, y) = color.cb;
    background.cr.at(x, y) = color.cr;
  }
};

}  // namespace cutwater::motion
