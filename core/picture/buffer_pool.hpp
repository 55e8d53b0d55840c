#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "core/base/time.hpp"
#include "core/picture/grid.hpp"

namespace cutwater {

/// Makes a buffer of that many bytes, aligned to `row_alignment`, or throws.
using Allocator = std::function<Buffer(std::size_t bytes)>;

/// The allocator of ordinary host memory.
Buffer allocate_host(std::size_t bytes);

/// Recycles buffers by size, so that a steady stream of frames allocates nothing. The queues of
/// its users limit its size, and a size that nobody has asked for in a while is freed.
///
/// Any thread may call it. Buffers may outlive the pool.
class BufferPool {
 public:
  explicit BufferPool(Allocator allocator = allocate_host);

  /// A buffer of unspecified content, which returns here when its last handle goes.
  Buffer acquire(std::size_t bytes);

  /// A new buffer that is freed, not recycled. If memory is short, idle buffers are freed first.
  Buffer allocate(std::size_t bytes);

  template <class T>
  OwnedGrid<T> grid(Size size) {
    return grid_over<T>(acquire(grid_bytes<T>(size)), size);
  }

 private:
  struct IdleBuffers;

  Allocator allocator_;
  std::shared_ptr<IdleBuffers> idle_;
};

/// Frees the buffers that have been idle for this long in any BufferPool. A pool keeps as many as
/// its busiest moment needed, so this is for after the load has fallen. Any thread may call it.
void free_idle_buffers(Duration idle_for);

}  // namespace cutwater
