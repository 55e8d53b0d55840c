#pragma once

#include "stages/segment/motion/state.hpp"

/// A ghost is false foreground, where an object that was learned as background has left. It is
/// known by its border: an edge in the picture means an object, and an edge that only the learned
/// background has means a ghost.
namespace cutwater::motion {

/// Votes on whether the foreground in a block of cells is a ghost.
struct Votes {
  static constexpr int block_side = 16;

  int ghost, object;

  /// The sum over the blocks within `reach` of a cell.
  CUTWATER_PORTABLE static Votes near(const Grid<Votes>& votes, int x, int y, int reach) {
    Votes sum{};
    for_each_near(votes.size(), x / block_side, y / block_side, reach, [&](int column, int row) {
      sum = {sum.ghost + votes.at(column, row).ghost, sum.object + votes.at(column, row).object};
    });
    return sum;
  }

  constexpr bool carried(int majority) const { return ghost >= majority * object + ghost_quorum; }
};

/// Lets one in four of the cells along the mask's border vote. A call takes one row of a block.
struct CastVotes {
  static constexpr int pitch = 2;

  PackedGrid<CellColor> now;
  PackedGrid<Mean> mean;
  PackedGrid<Candidate> candidates;
  Grid<Votes> votes;

  CUTWATER_PORTABLE void operator()(int block, int row) const {
    const int y = row * pitch, end = smaller((block + 1) * Votes::block_side, now.width());
    Votes cast{};
    for (int x = block * Votes::block_side + row % pitch; x < end; x += pitch) {
      if (candidates.at(x, y).present != 0) vote(x, y, cast);
    }
    Votes& total = votes.at(block, y / Votes::block_side);
    accumulate(total.ghost, cast.ghost);
    accumulate(total.object, cast.object);
  }

  CUTWATER_PORTABLE void vote(int x, int y, Votes& cast) const {
    const CellColor seen = now.at(x, y), usual = mean.at(x, y).color();
    const bool steady = candidates.at(x, y).steady_ms >= ghost_min_ms;
    CUTWATER_UNROLL
    for (int side = 0; side < 4; ++side) {
      const int reach = side < 2 ? -3 : 3;
      const int beside_x = x + (side % 2 == 0 ? reach : 0);
      const int beside_y = y + (side % 2 == 0 ? 0 : reach);
      if (candidates.clamped(beside_x, beside_y).present != 0) continue;
      const CellColor beside = now.clamped(beside_x, beside_y);
      const int seen_edge = distance(seen, beside);
      const int usual_edge = distance(usual, beside);
      cast.ghost += steady && usual_edge > 2 * seen_edge + luma_floor ? 1 : 0;
      cast.object += seen_edge > 2 * usual_edge + luma_floor ? 1 : 0;
    }
  }
};

}  // namespace cutwater::motion
