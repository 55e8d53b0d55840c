#pragma once

#include <string>

// NVTX's own C++ classes are not in every CUDA 12 toolkit.
#include <nvtx3/nvToolsExt.h>

namespace cutwater::gpu {

/// Names what this thread does while the object lives, for NVIDIA's profilers.
class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

}  // namespace cutwater::gpu
