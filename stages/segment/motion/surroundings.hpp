#pragma once

#include "stages/segment/motion/ghosts.hpp"
#include "stages/segment/motion/light.hpp"
#include "stages/segment/motion/sway.hpp"

/// Hands what the tiles have found down to the cells.
namespace cutwater::motion {

/// What the tiles around a cell say about it.
struct Surroundings {
  using Packing = Bits<-16, -16, -16, -16, 7, 2, 2, 2, 5, 8, 8, 8, 8, 8, 8, 9>;

  LightRange light;
  /// Whether the votes say that foreground here is a ghost: by a majority that overturns a new
  /// background, and by one that overturns an established one.
  int likely_ghost, certain_ghost;
  Sway sway;
  int nudge;  ///< `Scene::nudge`, unless the tile has changed more than that could explain.
};

/// Writes each tile's `Surroundings` once for each of its columns of cells, so that a row of cells
/// reads a row of them.
struct DescribeSurroundings {
  PackedGrid<TileFit> fits;
  PackedGrid<TileActivity> activities;
  Plane lit;
  Grid<int> active_ms;
  Grid<Votes> last_votes;
  Grid<Votes> votes;  ///< Cleared here for `CastVotes`, which saves a launch.
  const Scene* scene;
  PackedGrid<Surroundings> surroundings;

  CUTWATER_PORTABLE void operator()(int tile_x, int tile_y) const {
    if (tile_x < votes.width && tile_y < votes.height) votes.at(tile_x, tile_y) = {};
    const int x = tile_x * tile_side, y = tile_y * tile_side;
    Surroundings near{.likely_ghost = Votes::near<1>(last_votes, x, y).carried(2),
                      .certain_ghost = Votes::near<3>(last_votes, x, y).carried(4)};
    // On the frame that restores a scene, the tiles were measured against the other one.
    if (scene->copy == Scene::Copy::none) {
      near.light = LightRange::near(fits, lit, tile_x, tile_y, scene->gain);
      near.sway = Sway::near(activities, active_ms, tile_x, tile_y);
      near.nudge = fits.at(tile_x, tile_y).may_be_displaced() ? scene->nudge : 0;
    }
    surroundings.fill<tile_side>(x, tile_y, near);
  }
};

}  // namespace cutwater::motion
