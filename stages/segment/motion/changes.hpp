#pragma once

#include "stages/segment/motion/state.hpp"

/// Changes to the motion model's state other than learning: new settings, a seed, a restored scene.
namespace cutwater::motion {

/// After the settings have changed, marks the cells that keep their background. The warm-up that
/// follows skips those cells, so it does not learn someone who keeps still there.
struct MarkUnchanged {
  /// In pixels. A `scale` blends a redacted polygon's edge with what lies beside it.
  static constexpr int margin = 4;

  Plane before, after;  ///< The ignored polygons: of the picture's size, or without `data`.
  /// False if earlier stages now change the picture in another way. Then every cell that shows its
  /// background is learned again.
  bool same_scene;
  Size size;
  int shift;
  const Scene* scene;
  PackedGrid<Candidate> candidates;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    Candidate candidate = candidates.at(x, y);
    const bool learned = candidate.skips_warmup != 0 || scene->samples == WarmupSamples::count;
    candidate.skips_warmup = learned && unchanged(x, y) && (same_scene || near_foreground(x, y));
    candidates.set(x, y, candidate);
  }

  CUTWATER_PORTABLE bool near_foreground(int x, int y) const {
    constexpr int reach = 3;
    for (int j = -reach; j <= reach; ++j) {
      for (int i = -reach; i <= reach; ++i) {
        if (candidates.clamped(x + i, y + j).present != 0) return true;
      }
    }
    return false;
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
  std::int64_t seed_id = 0;  ///< 0 if there is no seed.

  CUTWATER_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    *scene = {.id = seed_id, .seeded = seed_id != 0};
  }
};

/// Gives each cell the colour that a seed has there, unless any of it is unknown or ignored.
struct SeedCells {
  Planes seed;
  Plane ignored;
  int shift, black;
  Cells cells;

  CUTWATER_PORTABLE void operator()(int cell_x, int cell_y) const {
    const int side = 1 << shift;
    int luma = 0, cb = 0, cr = 0;
    for (int i = 0; i < side * side; ++i) {
      const int x = smaller(cell_x * side + i % side, seed.y.width - 1);
      const int y = smaller(cell_y * side + i / side, seed.y.height - 1);
      if (seed.y.at(x, y) == 0 || MarkUnchanged::inside(ignored, x, y)) return;
      luma += larger(seed.y.at(x, y) - black, 0);
      cb += seed.cb.at(x / 2, y / 2);
      cr += seed.cr.at(x / 2, y / 2);
    }
    const auto mean = [&](int sum) { return saturated(sum * level_one >> 2 * shift); };
    // The seed counts as an established background, so that someone who stands in front of it is
    // not taken for a ghost.
    cells.mean.set(cell_x, cell_y, {mean(luma), 2 * ghost_max_ms, mean(cb), mean(cr)});
    cells.candidate.set(cell_x, cell_y, {.skips_warmup = 1});
  }
};

/// Saves the current scene as the previous one, or restores it, on the rare frames that ask for it.
struct CopyScene {
  /// Few calls, so that the other frames cost next to nothing.
  static constexpr Size calls{32, 64};
  using Block = Words<16>;

  struct Pair {
    Block *current, *previous;
    int blocks;
  };

  const Scene* scene;
  Pair pairs[8];

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (scene->copy == Scene::Copy::none) return;
    const bool saves = scene->copy == Scene::Copy::save;
    for (const Pair& pair : pairs) {
      Block* to = saves ? pair.previous : pair.current;
      const Block* from = saves ? pair.current : pair.previous;
      for (int i = y * calls.width + x; i < pair.blocks; i += calls.width * calls.height) {
        memcpy(to + i, from + i, sizeof(Block));
      }
    }
  }
};

/// Fills two planes with the cells' chroma, at points that are spread evenly over the picture.
struct SampleChroma {
  PackedGrid<Mean> mean;
  int shift;
  Size picture;
  Plane cb, cr;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const CellColor color =
        mean.at(cell(x, cb.width, picture.width), cell(y, cb.height, picture.height)).color();
    cb.at(x, y) = static_cast<std::uint8_t>(color.cb);
    cr.at(x, y) = static_cast<std::uint8_t>(color.cr);
  }

  CUTWATER_PORTABLE int cell(int point, int points, int pixels) const {
    return ((2 * point + 1) * pixels - 1) / (2 * points) >> shift;
  }
};

}  // namespace cutwater::motion
