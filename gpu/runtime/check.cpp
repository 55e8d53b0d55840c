#include "gpu/runtime/check.hpp"

#include "core/base/error.hpp"
#include "core/base/log.hpp"

namespace cutwater::gpu {
namespace {

/// The errors after which, says the runtime's manual, the process must be relaunched.
bool is_sticky(cudaError_t status) {
  switch (status) {
    case cudaErrorECCUncorrectable:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
#if CUDART_VERSION >= 12080
    case cudaErrorContained:
    case cudaErrorTensorMemoryLeak:
#endif
    case cudaErrorUnknown:
      return true;
    default:
      return false;
  }
}

std::string describe(cudaError_t status, const char* action) {
  return fmt::format("CUDA cannot {}: {}", action, cudaGetErrorString(status));
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Reported here, so that no later call is blamed for it.
  if (is_sticky(status)) throw DeviceLost(describe(status, action));
  throw Error(describe(status, action));
}

void check_quietly(cudaError_t status, const char* action) noexcept {
  if (status == cudaSuccess || status == cudaErrorCudartUnloading) return;
  static log::Throttle throttle;
  throttle.write(log::Level::warning, describe(status, action));
}

}  // namespace cutwater::gpu
