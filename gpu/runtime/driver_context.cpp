#include "gpu/runtime/driver_context.hpp"

#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {

// The driver's library is not linked, so that the program also starts without one.
CUcontext current_context() {
  // A driver refuses a version newer than its own, though it runs any toolkit of its major version.
  constexpr unsigned version = CUDART_VERSION / 1000 * 1000;
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, version, cudaEnableDefault),
        "find the driver");
  CUcontext context = nullptr;
  if (!function ||
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(function)(&context) != CUDA_SUCCESS ||
      !context) {
    throw Error("CUDA has no context for FFmpeg to share");
  }
  return context;
}

}  // namespace cutwater::gpu
