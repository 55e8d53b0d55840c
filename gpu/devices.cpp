#include <fmt/core.h>

#include "gpu/processor.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {
namespace {

/// Turing.
constexpr int oldest_capability = 75;

std::string explain(cudaError_t status) {
  if (status == cudaErrorNoDevice) return "no NVIDIA GPU was found";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "read the driver's version");
  if (driver == 0) return "no NVIDIA driver is installed";
  return fmt::format(
      "the NVIDIA driver is too old: it supports CUDA {}.{}, and cutwater needs {}.0",
      driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
}

}  // namespace

Inventory find_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {.why_none = explain(status)};
  }
  Inventory inventory;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "read a GPU's properties");
    const int capability = properties.major * 10 + properties.minor;
    if (capability < oldest_capability) continue;
    inventory.devices.push_back({index, properties.name, capability, properties.totalGlobalMem});
  }
  if (inventory.devices.empty()) inventory.why_none = "no GPU here is Turing or newer";
  return inventory;
}

}  // namespace cutwater::gpu
