#pragma once

#include <cstddef>
#include <cstdint>

#include "core/picture/grid.hpp"
#include "gpu/engine/context.hpp"

/// How the linear filters read and write planes: in runs of 16 samples.
namespace cutwater::gpu::linear {

inline constexpr int run_length = 16;

/// A filter's source and target, packed so that 64 frames' parameters fit one launch.
struct PlanePair {
  const std::uint8_t* from;
  std::uint8_t* to;
  int from_stride, to_stride;
  int width, height;

  static PlanePair of(Plane from, Plane to) {
    return {from.data, to.data, from.stride, to.stride, from.width, from.height};
  }

  /// Rows beyond the edge repeat it.
  __device__ int row_offset(int y) const { return min(max(y, 0), height - 1) * from_stride; }

  /// The run at `x`, or the nearest that holds samples. If it crosses the edge, pass it through
  /// `repeat_edges`, but only after issuing every other load, so that all are in flight together.
  __device__ const uint4* source_run(int x, int y) const {
    const int nearest = min(max(x, 0), (width - 1) & -run_length);
    return reinterpret_cast<const uint4*>(from + static_cast<unsigned>(row_offset(y) + nearest));
  }

  __device__ bool crosses_edge(int x) const { return x < 0 || x + run_length > width; }

  __device__ uint4 repeat_edges(uint4 run, int x) const {
    const int edge = x < 0 ? 0 : (width - 1) % run_length;
    const unsigned half_low = edge < 8 ? run.x : run.z;
    const unsigned half_high = edge < 8 ? run.y : run.w;
    const unsigned fill = __byte_perm(half_low, half_high, (edge % 8) * 0x1111);
    const int kept = x < 0 ? 0 : width - x;
    const auto blend = [&](unsigned word, int first) {
      const unsigned outside = __funnelshift_lc(0, ~0U, 8 * max(kept - first, 0));
      return (word & ~outside) | (fill & outside);
    };
    return {blend(run.x, 0), blend(run.y, 4), blend(run.z, 8), blend(run.w, 12)};
  }

  /// Does nothing outside the plane.
  __device__ void store_run(int x, int y, uint4 run) const {
    if (x >= width || y >= height) return;
    *reinterpret_cast<uint4*>(to + static_cast<unsigned>(y * to_stride + x)) = run;
  }
};

/// Saturates two samples and shifts them in below the low half of `later`.
__device__ inline unsigned pack_samples(int first, int second, unsigned later = 0) {
  unsigned packed;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
      : "=r"(packed)
      : "r"(second), "r"(first), "r"(later));
  return packed;
}

__device__ inline unsigned pack_samples(const int (&samples)[4]) {
  return pack_samples(samples[0], samples[1], pack_samples(samples[2], samples[3]));
}

/// Four signed bytes as one operand.
constexpr unsigned pack_weights(int first, int second, int third, int fourth) {
  const auto byte = [](int weight) { return static_cast<unsigned>(weight) & 0xff; };
  return byte(first) | byte(second) << 8 | byte(third) << 16 | byte(fourth) << 24;
}

/// Enough blocks of `tile` samples to cover the planes.
inline dim3 grid_of(const PlanePair& planes, Size tile) {
  return dim3(divide_up(planes.width, tile.width), divide_up(planes.height, tile.height));
}

}  // namespace cutwater::gpu::linear
