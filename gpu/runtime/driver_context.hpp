#pragma once

#include <cuda.h>

namespace cutwater::gpu {

/// The runtime's context for this thread's GPU, for a library that calls the driver to share.
CUcontext current_context();

}  // namespace cutwater::gpu
