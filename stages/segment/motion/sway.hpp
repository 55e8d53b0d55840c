#pragma once

#include "stages/segment/motion/tiles.hpp"

/// Finds where the background sways, as leaves do before the sky. A gust takes them to cells that
/// have never shown them, so those cells must expect the colours of their neighbours.
namespace cutwater::motion {

/// Keeps count of how long each tile has been active, with cells swinging between dark and bright.
struct UpdateActiveTime {
  PackedGrid<TileActivity> activities;
  const Scene* scene;
  Grid<int> active_ms;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int time = active_ms.at(x, y) + scene->elapsed_ms * pace(x, y) / 8;
    active_ms.at(x, y) = scene->warm() ? clamp(time, 0, most_active_ms) : 0;
  }

  /// How fast a tile's active time grows or shrinks, in eighths of the time that passes.
  CUTWATER_PORTABLE int pace(int x, int y) const {
    const TileActivity own = activities.at(x, y);
    if (own.darker + own.brighter < 2) return -2;
    int darker = 0, brighter = 0, masked = 0;
    for_each_near<1>(activities.size(), x, y, [&](int column, int row, bool counts) {
      const TileActivity near = activities.at(column, row);
      darker += choose(counts, near.darker, 0);
      brighter += choose(counts, near.brighter, 0);
      masked += choose(counts, near.masked, 0);
    });
    if (masked == 0) return 8;
    // Traffic keeps a tile active too, but it mostly darkens it or mostly brightens it. Leaves
    // uncover about as much sky as they cover.
    return 4 * smaller(darker, brighter) > larger(darker, brighter) ? 4 : -1;
  }
};

/// The colours that may sway into a tile.
struct Sway {
  int strength;  ///< From 0 to 16.
  CellColor least, most;

  CUTWATER_PORTABLE static Sway near(const PackedGrid<TileActivity>& activities,
                                     const Grid<int>& active_ms, int x, int y) {
    int longest_ms = 0;
    for_each_near<sway_reach>(activities.size(), x, y, [&](int column, int row, bool /*counts*/) {
      const int away = larger(magnitude(column - x), magnitude(row - y));
      longest_ms = larger(longest_ms, active_ms.at(column, row) - away * sway_ms_per_tile);
    });
    if (longest_ms <= sway_from_ms) return {};
    Sway sway{.strength = smaller(16 * (longest_ms - sway_from_ms) / sway_rise_ms, 16),
              .least = {255, 255, 255}};
    int swaying = 0;
    for_each_near<sway_reach + 1>(activities.size(), x, y, [&](int column, int row, bool counts) {
      const bool sways = counts & (active_ms.at(column, row) >= sway_from_ms);
      const TileActivity near = activities.at(column, row);
      swaying += sways ? 1 : 0;
      sway.least = choose(sways, lowest(sway.least, near.least), sway.least);
      sway.most = choose(sways, highest(sway.most, near.most), sway.most);
    });
    // Someone who comes straight towards the camera keeps a tile active too, but only a few.
    if (swaying < least_swaying_tiles) return {};
    return sway;
  }

  /// How many sixteenths of a cell's evidence swaying explains, if the cell shows `color`.
  constexpr int explains(CellColor color) const {
    const CellColor outside = highest(highest(least - color, color - most), {});
    const int foreign = (outside.y >> 1) + 2 * (outside.cb + outside.cr);
    return strength * larger(sway_discount - foreign, 0) >> 4;
  }
};

}  // namespace cutwater::motion
