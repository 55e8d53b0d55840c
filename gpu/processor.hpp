#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/processor.hpp"

/// The daemon's view of the CUDA back end. A CPU-only build has it too, and finds no GPU.
namespace cutwater::gpu {

struct DeviceInfo {
  int index = 0;
  std::string model;
  int compute_capability = 0;  ///< 90 for sm_90.
  std::size_t memory_bytes = 0;
};

struct Inventory {
  std::vector<DeviceInfo> devices;
  std::string why_none;  ///< No GPU, a driver too old or a CPU-only build.
};

Inventory find_devices();

/// Two lanes let one frame's copies overlap another's kernels; one is for comparison.
std::unique_ptr<Processor> make_processor(int device, int lanes = 2);

}  // namespace cutwater::gpu
