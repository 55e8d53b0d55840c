#pragma once

#include "gpu/cut/workspace.cuh"

namespace cutwater::gpu::cut {

/// The residual capacities along one row or column of a tile, in one lane's registers. Every loop
/// here is unrolled, which is what keeps them there.
struct Line {
  /// Word i holds what can still flow from pixel i to i + 1 in its low half, and back in its high
  /// half. The last word's halves are for the two edges that leave the tile.
  std::uint32_t edges[tile_side];
  /// What has left the tile since these were last cleared.
  int sent_forward = 0;
  int sent_backward = 0;

  /// `cost(i)` is that of the pair (i, i + 1), from i = -1.
  template <class Cost>
  __device__ void start(Cost cost) {
#pragma unroll
    for (int i = 0; i < last; ++i) edges[i] = cost(i) * 0x10001;
    edges[last] = cost(last) | cost(-1) << 16;
  }

  __device__ void load(const std::uint32_t (&saved)[tile_side][tile_side]) {
#pragma unroll
    for (int i = 0; i < tile_side; ++i) edges[i] = saved[i][lane()];
  }

  __device__ void save(std::uint32_t (&saved)[tile_side][tile_side]) const {
#pragma unroll
    for (int i = 0; i < tile_side; ++i) saved[i][lane()] = edges[i];
  }

  /// Flow that came in can go back out.
  __device__ void receive(int at_end, int at_start) { edges[last] += at_end | at_start << 16; }

  struct Open {
    Bits forward, backward;
  };

  __device__ Open open() const {
    std::uint32_t halves[2] = {};
#pragma unroll
    for (int i = 0; i < tile_side; ++i) halves[i / 16] += __vminu2(edges[i], 0x10001) << i % 16;
    const Bits high = __byte_perm(halves[0], halves[1], 0x7632);
    return {__byte_perm(halves[0], halves[1], 0x5410), __funnelshift_l(high, high, 1)};
  }

  /// Pushes from each pixel in `forward` in turn, then from those in `backward` the other way, so
  /// that excess can cross the whole tile in one call. Pixel i's is `excess[i * step]`.
  template <int step>
  __device__ void sweep(int* excess, Bits forward, Bits backward) {
    int held[tile_side];
#pragma unroll
    for (int i = 0; i < tile_side; ++i) held[i] = excess[i * step];

#pragma unroll
    for (int i = 0; i < last; ++i) {
      const int flow = take(held[i], forward >> i & 1, edges[i] & 0xffff);
      held[i + 1] += flow;
      edges[i] += flow * 0xffff;
    }
    const int out_forward = take(held[last], forward >> last, edges[last] & 0xffff);

#pragma unroll
    for (int i = last; i > 0; --i) {
      const int flow = take(held[i], backward >> i & 1, edges[i - 1] >> 16);
      held[i - 1] += flow;
      edges[i - 1] -= flow * 0xffff;
    }
    const int out_backward = take(held[0], backward & 1, edges[last] >> 16);

    edges[last] -= out_forward | out_backward << 16;
    sent_forward += out_forward;
    sent_backward += out_backward;
#pragma unroll
    for (int i = 0; i < tile_side; ++i) excess[i * step] = held[i];
  }

 private:
  __device__ static int take(int& excess, bool allowed, int room) {
    const int flow = __vimin_s32_relu(excess, allowed ? room : 0);
    excess -= flow;
    return flow;
  }
};

}  // namespace cutwater::gpu::cut
