#pragma once

#include "gpu/cut/workspace.cuh"

namespace cutwater::gpu::cut {

/// Whether the pixel at this lane's place on that side of the tile is in `pixels`.
__device__ inline bool on_rim(Bits pixels, int side) {
  if (side == right) return pixels >> last;
  if (side == left) return pixels & 1;
  return from_lane(side == down ? last : 0, pixels) >> lane() & 1;
}

/// The other way round: the pixels of that side whose lanes say `chosen`.
__device__ inline Bits rim_pixels(bool chosen, int side) {
  if (side == right) return Bits{chosen} << last;
  if (side == left) return Bits{chosen};
  const Bits row = __ballot_sync(all_lanes, chosen);
  return lane() == (side == down ? last : 0) ? row : 0;
}

/// The pixels that have a neighbour on that side within the tile.
__device__ inline Bits inner(int side) {
  return (side == down && lane() == last) || (side == up && lane() == 0) ? 0 : all_lanes;
}

/// Of the `inner` pixels, those whose neighbour on that side is in `pixels`.
__device__ inline Bits next_to(Bits pixels, int side) {
  if (side == right) return pixels >> 1;
  if (side == left) return pixels << 1;
  return side == down ? __shfl_down_sync(all_lanes, pixels, 1)
                      : __shfl_up_sync(all_lanes, pixels, 1);
}

/// A breadth-first search of a tile, against the direction of flow. Each lane holds one row as
/// bits, so a step takes all 1024 pixels one further in a dozen instructions.
struct Search {
  Bits open[side_count];
  Bits reached = 0;
  Bits downhill[side_count] = {};  ///< The neighbour on that side is one step nearer.

  /// Reaches `front`, and every pixel with an open path to it.
  __device__ void flood(Bits front) {
    Bits gates[side_count];  // Open, and not yet reached.
#pragma unroll
    for (int side = 0; side < side_count; ++side) gates[side] = open[side] & inner(side) & ~reached;
    // A warp vote costs as much as a step, so only every fourth step has one, overlapped with it.
    for (bool spreading = any_lane(front != 0); spreading;) {
#pragma unroll
      for (int step = 0; step < 4; ++step) {
        if (step == 3) spreading = any_lane(front != 0);
        front = advance(front, gates);
      }
    }
  }

 private:
  __device__ Bits advance(Bits front, Bits (&gates)[side_count]) {
    reached |= front;
    Bits found = 0;
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      gates[side] &= ~front;
      const Bits from_side = next_to(front, side) & gates[side];
      downhill[side] |= from_side;
      found |= from_side;
    }
    return found;
  }
};

}  // namespace cutwater::gpu::cut
