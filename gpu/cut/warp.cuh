#pragma once

#include <cstdint>

#include <cuda/atomic>

/// What the lanes of one warp do together. All 32 must make each of these calls.
namespace cutwater::gpu::cut {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

/// One row of a 32x32 matrix of bits, whose other rows are in the other lanes.
using Bits = std::uint32_t;

__device__ inline int lane() { return threadIdx.x % warp_size; }

__device__ inline bool any_lane(bool condition) { return __any_sync(all_lanes, condition); }

template <class T>
__device__ T from_lane(int source, T value) {
  return __shfl_sync(all_lanes, value, source);
}

__device__ inline unsigned warp_min(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  for (int step = warp_size / 2; step > 0; step /= 2) {
    value = min(value, __shfl_xor_sync(all_lanes, value, step));
  }
  return value;
#endif
}

/// The sum over this lane and those before it.
__device__ inline int running_sum(int value) {
#pragma unroll
  for (int step = 1; step < warp_size; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, value, step);
    if (lane() >= step) value += before;
  }
  return value;
}

/// Swaps the off-diagonal blocks of the matrix, at five ever finer sizes.
__device__ inline Bits transposed(Bits row) {
  Bits low = 0x0000ffff;
#pragma unroll
  for (int step = warp_size / 2; step > 0; step /= 2, low ^= low << step) {
    const Bits other = __shfl_xor_sync(all_lanes, row, step);
    row = (lane() & step) ? (row & ~low) | (other >> step & low)
                          : (row & low) | (other & low) << step;
  }
  return row;
}

using Nanoseconds = std::uint64_t;

__device__ inline Nanoseconds now() {
  Nanoseconds time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return from_lane(0, time);
}

/// For memory that other warps use at the same time.
template <class T>
__device__ cuda::atomic_ref<T, cuda::thread_scope_device> shared_word(T& word) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(word);
}

inline constexpr auto relaxed = cuda::memory_order_relaxed;
inline constexpr auto acquire_release = cuda::memory_order_acq_rel;

}  // namespace cutwater::gpu::cut
