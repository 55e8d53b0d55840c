#pragma once

#include <optional>

#include "core/picture/buffer_pool.hpp"

namespace cutwater::ingest {

/// Where decoded pictures go: a Processor's `host_allocator()` and `cuda_device()`.
struct DecodeTarget {
  Allocator host_allocator = allocate_host;
  std::optional<int> cuda_device;  ///< NVDEC is used only if this is set.
};

}  // namespace cutwater::ingest
