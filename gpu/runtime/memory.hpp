#pragma once

#include <cstddef>

#include <cuda_runtime.h>

#include "core/picture/buffer_pool.hpp"
#include "core/picture/picture.hpp"

namespace cutwater::gpu {

/// Memory of that GPU. Allocating makes it the calling thread's device. Freeing waits for the work
/// that is queued, so a step may replace its state while its last frame is still running.
Allocator device_allocator(int device);

/// Page-locked host memory, which copies overlap with kernels and which kernels can address.
Allocator pinned_allocator(int device);

/// Queues a copy between planes of one size, wherever they lie.
void copy_plane(Plane from, Plane to, cudaStream_t stream);

/// Queues a copy of a picture into planes from `pool`, which lie in `memory`.
Picture copy_picture(const Picture& from, BufferPool& pool, Memory memory, cudaStream_t stream);

/// The memory that a new camera may take on the current GPU. The rest is a reserve for the cameras
/// that run already: their pools grow with the load, and loading a kernel needs room.
std::size_t spare_bytes();

}  // namespace cutwater::gpu
