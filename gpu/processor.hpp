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

/// One lane's copies overlap another's kernels, and a third takes new frames while both wait for
/// cuts. More would only make the batches smaller.
inline constexpr int default_lanes = 3;

std::unique_ptr<Processor> make_processor(int device, int lanes = default_lanes);

}  // namespace cutwater::gpu
