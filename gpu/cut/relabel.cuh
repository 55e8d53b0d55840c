#pragma once

#include "gpu/cut/search.cuh"

namespace cutwater::gpu::cut {

/// One tile's part in one hop of the global relabel, a breadth-first search over the whole picture
/// that crosses one tile border a phase. It gives the label `hop` to the pixels that it reaches.
__device__ inline void relabel_tile(const Workspace& workspace, int tile, Label hop) {
  TileBits& outline = workspace.outline(tile);
  Rim& rim = workspace.rim(tile);
  // The first hop starts afresh: it keeps only label 0, which a discharge keeps exact.
  const bool first = hop == 1;
  const Bits before = first ? outline.near[lane()] : outline.reached[lane()];
  const Bits excess = outline.excess[lane()];

  Search search{.reached = before};
  Label beyond[side_count];
#pragma unroll
  for (int side = 0; side < side_count; ++side) {
    search.open[side] = outline.open[side][lane()];
    beyond[side] = workspace.label_beyond(tile, side);
  }
  Bits front = 0;
#pragma unroll
  for (int side = 0; side < side_count; ++side) {
    front |= rim_pixels(beyond[side] == hop - 1, side) & search.open[side] & ~before;
  }
  search.flood(front);
  outline.reached[lane()] = search.reached;

#pragma unroll
  for (int side = 0; side < side_count; ++side) {
    const bool found = on_rim(search.reached & ~before, side);
    const bool unreached = on_rim(~search.reached, side);
    if (found || (first && unreached)) {
      shared_word(rim.label[side][lane()]).store(found ? hop : no_way, relaxed);
    }
    const bool news = any_lane(found && beyond[side] > (first ? 0 : hop));
    const int other = workspace.neighbour(tile, side);
    if (news && other >= 0 && lane() == 0) workspace.insert(frontier, other);
  }
  if (any_lane(search.reached & excess) && lane() == 0) workspace.insert(active, tile);
}

}  // namespace cutwater::gpu::cut
