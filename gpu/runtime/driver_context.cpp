#include "gpu/runtime/driver_context.hpp"

#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {
namespace {

// The driver's library is not linked, so that the program also starts without one.
void* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  // A driver refuses a version newer than its own, though it runs any toolkit of its major version.
  constexpr unsigned version = CUDART_VERSION / 1000 * 1000;
  check(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault),
        "find the driver");
#else
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), "find the driver");
#endif
  return function;
}

}  // namespace

CUcontext current_context() {
  void* function = driver_function("cuCtxGetCurrent");
  CUcontext context = nullptr;
  if (!function ||
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(function)(&context) != CUDA_SUCCESS ||
      !context) {
    throw Error("CUDA has no context for FFmpeg to share");
  }
  return context;
}

}  // namespace cutwater::gpu
