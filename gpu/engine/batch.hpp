#pragma once

#include <cstddef>

#include <cuda_runtime.h>

namespace cutwater::gpu {

/// Frames' parameters travel as the kernel's argument, so a launch needs no copy before it.
inline constexpr std::size_t batch_bytes = 4096;

/// The parameters of the frames that share a launch. The grid's z counts through them.
template <class Params>
struct Batch {
  Params items[batch_bytes / sizeof(Params)];

#ifdef __CUDACC__
  __device__ const Params& mine() const { return items[blockIdx.z]; }
#endif
};

/// One frame's share of a launch. `grid.z` stays 1.
struct Shape {
  dim3 grid;
  dim3 block;
  unsigned shared_bytes = 0;  ///< Dynamic; up to 48 KiB.
  /// Whether its blocks wait for each other. They then all start together, so they must fit.
  bool cooperative = false;
  /// Whether it starts with `await_earlier_launches`. It is then launched before those have ended.
  bool early = false;
};

#ifdef __CUDACC__
/// Every thread of an `early` launch calls this before it touches memory.
__device__ inline void await_earlier_launches() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}
#endif

enum class Order {
  after,      ///< Sees the results of every earlier launch for this frame.
  alongside,  ///< Independent of the launch before it, and may be merged with it.
};

}  // namespace cutwater::gpu
