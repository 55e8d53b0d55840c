#pragma once

#include <cuda_runtime.h>

namespace cutwater::gpu {

/// Throws unless `status` is success: DeviceLost if the error is sticky, else Error.
/// `action` completes "cannot ...".
void check(cudaError_t status, const char* action);

/// For destructors: logs a failure.
void check_quietly(cudaError_t status, const char* action) noexcept;

}  // namespace cutwater::gpu
