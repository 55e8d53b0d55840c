#pragma once

#include "stages/segment/motion/tiles.hpp"

/// Compares the whole picture with a learned scene, region by region.
namespace cutwater::motion {

/// How many sampled cells there are of some kind, and how many of those have changed.
struct ChangeCount {
  int cells, changed;
};

/// How many tiles have a clear pattern in their background, and what has become of it.
struct PatternCount {
  int tiles;
  int intact;        ///< The tiles whose pattern and brightness are unchanged.
  int displacement;  ///< The sum of the tiles' misfits, each in 256ths of its pattern.
};

/// The changes in one of the picture's 4x4 regions.
struct RegionChanges {
  static constexpr int per_side = 4;
  static constexpr int count = per_side * per_side;

  static constexpr int index(int x, int y, Size size) {
    return y * per_side / size.height * per_side + x * per_side / size.width;
  }

  ChangeCount covered;   ///< All cells, and those that differ for whatever reason.
  ChangeCount sudden;    ///< All cells, and those that changed just now, as at a light switch.
  ChangeCount edges;     ///< Cells on edges, which change when the camera moves.
  ChangeCount coloured;  ///< Coloured cells, which turn grey at a switch to infrared.
  PatternCount patterns;
  int light, usual_light;  ///< Sums of luma over the cells that show their background.
};

/// A learned scene, and where its differences from the picture are counted.
struct WatchedScene {
  PackedGrid<Mean> mean;
  PackedGrid<Spread> spread;
  PackedGrid<Candidate> candidate;
  Scene* scene;
  RegionChanges* regions;
};

/// Compares a sparse lattice of cells with their background. A call takes a few in one row.
struct CountChanges {
  static constexpr int pitch = 4;
  static constexpr int cells_per_call = 4;

  PackedGrid<CellColor> now;
  Plane ignored;
  int shift;
  WatchedScene current, previous;

  CUTWATER_PORTABLE void operator()(int call, int row) const {
    if (current.scene->monitored()) compare(current, call, row);
    if (current.scene->may_return()) compare(previous, call, row);
  }

  CUTWATER_PORTABLE void compare(const WatchedScene& learned, int call, int row) const {
    const int y = row * pitch;
    const int first = call * cells_per_call * pitch;
    RegionChanges found{};
    CUTWATER_UNROLL
    for (int i = 0; i < cells_per_call; ++i) {
      const int x = first + i * pitch + row % pitch;
      if (x >= now.width()) continue;
      if (ignored.data == nullptr || ignored.at(x << shift, y << shift) == 0) {
        inspect(learned, x, y, found);
      }
    }
    RegionChanges& region = learned.regions[RegionChanges::index(first, y, now.size())];
    add(region.covered, found.covered);
    add(region.sudden, found.sudden);
    add(region.edges, found.edges);
    add(region.coloured, found.coloured);
    accumulate(region.light, found.light);
    accumulate(region.usual_light, found.usual_light);
  }

  CUTWATER_PORTABLE void inspect(const WatchedScene& learned, int x, int y,
                                 RegionChanges& found) const {
    const CellColor color = now.at(x, y);
    const Mean mean = learned.mean.at(x, y);
    const Spread spread = learned.spread.at(x, y);
    const Candidate candidate = learned.candidate.at(x, y);
    const CellColor usual = mean.color();
    const int luma_noise = whole_levels(3 * spread.luma) + luma_floor;
    const int chroma_noise = whole_levels(3 * spread.chroma) + chroma_floor;
    const int luma_change = magnitude(color.y - usual.y);
    const int chroma_change = magnitude(color.cb - usual.cb) + magnitude(color.cr - usual.cr);

    // A small step of exposure is compensated, so a small change counts only if the mask agrees.
    const bool differs =
        luma_change > luma_noise + usual.y / 16 || chroma_change > 2 * chroma_noise ||
        (candidate.present != 0 && (luma_change > luma_floor || chroma_change > chroma_floor));
    // A crowd that has gathered, or someone who has come close, is not a scene change.
    const bool recent = candidate.run_ms < sudden_ms;
    const bool changed = differs && recent;
    count(found.covered, differs);
    count(found.sudden, changed);
    const int edge = whole_levels(larger(magnitude(learned.mean.clamped(x + 2, y).y - mean.y),
                                         magnitude(learned.mean.clamped(x, y + 2).y - mean.y)));
    if (edge > 2 * luma_noise) count(found.edges, changed);
    const auto tint = [](CellColor c) {
      return distance(c, {c.y, neutral_chroma, neutral_chroma});
    };
    if (tint(usual) > 2 * chroma_noise)
      count(found.coloured, recent && 4 * tint(color) < tint(usual));

    if (differs || candidate.present != 0) return;
    found.light += color.y;
    found.usual_light += whole_levels(mean.y);
  }

  CUTWATER_PORTABLE static void count(ChangeCount& counted, bool changed) {
    ++counted.cells;
    counted.changed += changed ? 1 : 0;
  }

  CUTWATER_PORTABLE static void add(ChangeCount& total, ChangeCount found) {
    accumulate(total.cells, found.cells);
    accumulate(total.changed, found.changed);
  }
};

/// Counts how many of the background's patterns are still in the picture.
struct CountPatterns {
  PackedGrid<TileFit> fits;
  PackedGrid<TileActivity> activities;
  const Scene* scene;
  RegionChanges* regions;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const TileFit fit = fits.at(x, y);
    // The black of an ignored polygon makes an edge that stays wherever the camera turns.
    if (!scene->monitored() || activities.at(x, y).has_black != 0) return;
    if (fit.pattern < 3 * fit.usual_misfit) return;
    // The text that a camera writes along the top and the bottom stays in place too.
    const bool at_margin = 10 * smaller(y, fits.height() - 1 - y) < fits.height();
    PatternCount& count = regions[RegionChanges::index(x, y, fits.size())].patterns;
    accumulate(count.tiles, 1);
    accumulate(count.intact, !at_margin && fit.shows_pattern() && fit.unchanged() ? 1 : 0);
    accumulate(count.displacement, smaller(256 * fit.misfit / (fit.lit_pattern() + 1), 256));
  }
};

/// How the whole picture compares with a learned scene.
struct SceneComparison {
  bool mismatch;
  bool drifted;       ///< Nearly all patterns are out of place, which a slow zoom does too.
  bool edges_moved;   ///< Edges have changed in at least half of the regions.
  ChangeCount all{};  ///< The cells, and those that differ.
  int displacement;   ///< See `common_displacement`.
  int light = 0, usual_light = 0;

  /// Sums the regions' counts, and clears them for the next frame.
  CUTWATER_PORTABLE explicit SceneComparison(RegionChanges* regions)
      : displacement(common_displacement(regions)) {
    ChangeCount covered{}, sudden{}, edges{}, coloured{};
    PatternCount patterns{};
    CUTWATER_UNROLL
    for (int i = 0; i < RegionChanges::count; ++i) {
      const RegionChanges region = regions[i];
      count_region(covered, region.covered, 1, 7);
      count_region(sudden, region.sudden, 1, 4);
      count_region(edges, region.edges, 8, 4);
      count_region(coloured, region.coloured, 8, 4);
      all = {all.cells + region.covered.cells, all.changed + region.covered.changed};
      patterns.tiles += region.patterns.tiles;
      patterns.intact += region.patterns.intact;
      patterns.displacement += region.patterns.displacement;
      light += region.light;
      usual_light += region.usual_light;
    }
    for (int i = 0; i < RegionChanges::count; ++i) regions[i] = {};
    // People who fill the picture leave some of it as it was. A new scene does not.
    const bool partly_intact =
        patterns.intact >= 4 && 100 * patterns.intact > intact_percent * patterns.tiles;
    const bool hidden = covered.changed > 0 && 8 * covered.changed >= 7 * covered.cells;
    mismatch =
        (!partly_intact && (hidden || most(sudden, 1) || most(edges, 6))) || most(coloured, 6);
    drifted = displacement > 0 && !partly_intact &&
              patterns.displacement >= drift_displacement * patterns.tiles;
    edges_moved = edges.changed >= 4 && 2 * edges.changed >= edges.cells;
  }

  /// Adopting a stored scene needs a closer match than keeping the one in use.
  constexpr bool matches() const { return !mismatch && 5 * all.changed <= 2 * all.cells; }

  /// How far the camera has moved: the misfit, in 256ths of the pattern, that all regions but one
  /// reach. An object raises it in only some regions. It is 0 if too few regions have patterns.
  CUTWATER_PORTABLE static int common_displacement(const RegionChanges* regions) {
    int counted = 0, least = 256, second = 256;
    CUTWATER_UNROLL
    for (int i = 0; i < RegionChanges::count; ++i) {
      const PatternCount patterns = regions[i].patterns;
      if (patterns.tiles < 4) continue;
      const int mean = patterns.displacement / patterns.tiles;
      second = clamp(mean, least, second);
      least = smaller(least, mean);
      ++counted;
    }
    return counted >= 6 ? second : 0;
  }

  /// A region with enough cells of a kind has changed if at least `tenths` tenths of them have.
  CUTWATER_PORTABLE static void count_region(ChangeCount& total, ChangeCount region, int enough,
                                             int tenths) {
    if (region.cells >= enough)
      CountChanges::count(total, 10 * region.changed >= tenths * region.cells);
  }

  /// Counting regions rather than cells keeps one large object from passing for a new scene.
  static constexpr bool most(ChangeCount total, int enough) {
    return total.changed >= enough && 4 * total.changed >= 3 * total.cells;
  }
};

}  // namespace cutwater::motion
