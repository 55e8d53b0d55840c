#pragma once

#include "stages/segment/motion/state.hpp"

/// A ghost is false foreground, where an object that was learned as background has left. It is
/// known by its border: an edge in the picture means an object, and an edge that only the learned
/// background has means a ghost.
namespace cutwater::motion {

/// Votes on whether the foreground in a block of cells is a ghost.
struct alignas(8) Votes {
  static constexpr int block_side = 16;

  int ghost, object;

  /// The sum over the blocks within `Reach` of a cell's.
  template <int Reach>
  CUTWATER_PORTABLE static Votes near(const Grid<Votes>& votes, int x, int y) {
    Votes sum{};
    for_each_near<Reach>(votes.size(), x / block_side, y / block_side,
                         [&](int column, int row, bool counts) {
                           const Votes block = votes.at(column, row);
                           sum.ghost += counts ? block.ghost : 0;
                           sum.object += counts ? block.object : 0;
                         });
    return sum;
  }

  constexpr bool carried(int majority) const { return ghost >= majority * object + ghost_quorum; }
};

/// Lets one in four of the cells along the mask's border vote. A call takes a `span` of one row.
struct CastVotes {
  static constexpr int pitch = 2;
  static constexpr int span = Votes::block_side / 2;

  PackedGrid<CellColor> now;
  PackedGrid<Mean> mean;
  PackedGrid<Candidate> candidates;
  Grid<Votes> votes;

  CUTWATER_PORTABLE void operator()(int call, int row) const {
    const int y = row * pitch, end = smaller((call + 1) * span, now.width());
    Votes cast{};
    for (int x = call * span + row % pitch; x < end; x += pitch) {
      if (candidates.at(x, y).present != 0) vote(x, y, cast);
    }
    Votes& total = votes.at(call * span / Votes::block_side, y / Votes::block_side);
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
      const bool outside = candidates.clamped(beside_x, beside_y).present == 0;
      const CellColor beside = now.clamped(beside_x, beside_y);
      const int seen_edge = distance(seen, beside);
      const int usual_edge = distance(usual, beside);
      cast.ghost += outside && steady && usual_edge > 2 * seen_edge + luma_floor ? 1 : 0;
      cast.object += outside && seen_edge > 2 * usual_edge + luma_floor ? 1 : 0;
    }
  }
};

}  // namespace cutwater::motion
