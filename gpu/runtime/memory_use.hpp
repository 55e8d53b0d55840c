#pragma once

#include <cstddef>

namespace cutwater::gpu {

/// In bytes.
struct MemoryUse {
  std::size_t used = 0;  ///< By every process on the card.
  std::size_t total = 0;
  std::size_t device_buffers = 0;  ///< Alive from this GPU's `device_allocator`.
  std::size_t pinned_buffers = 0;  ///< Alive from its `pinned_allocator`.
};

/// Asks the driver, and may wait while that is busy. Any thread may call it.
MemoryUse memory_use(int device);

}  // namespace cutwater::gpu
