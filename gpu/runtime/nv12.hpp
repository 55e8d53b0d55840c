#pragma once

#include <cuda_runtime.h>

#include "core/picture/picture.hpp"

namespace cutwater::gpu {

/// A 4:2:0 picture as NVDEC leaves it, with Cb and Cr alternating in one plane.
struct Nv12 {
  Plane y;
  Plane chroma;  ///< Its width counts bytes.
};

/// Queues a copy into separate planes of the same size. The rows of `from` may start anywhere.
void unpack_nv12(const Nv12& from, const Planes& to, cudaStream_t stream);

}  // namespace cutwater::gpu
