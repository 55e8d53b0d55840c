#include "gpu/runtime/memory.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "gpu/runtime/check.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory_use.hpp"

namespace cutwater::gpu {
namespace {

struct Allocated {
  std::atomic<std::size_t> device = 0;
  std::atomic<std::size_t> pinned = 0;
};

/// Shared, since a buffer may outlive every static object.
std::shared_ptr<Allocated> allocated_for(int device) {
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<Allocated>> all;
  const std::lock_guard lock(mutex);
  return all.try_emplace(device, std::make_shared<Allocated>()).first->second;
}

}  // namespace

std::size_t spare_bytes() {
  constexpr std::size_t reserve = 256 << 20;
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure GPU memory");
  return free - std::min(free, reserve);
}

MemoryUse memory_use(int device) {
  use_device(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure GPU memory");
  const auto ours = allocated_for(device);
  return {total - free, total, ours->device, ours->pinned};
}

Allocator device_allocator(int device) {
  return [device, allocated = allocated_for(device)](std::size_t bytes) {
    use_device(device);
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), "allocate GPU memory");
    allocated->device += bytes;
    return Buffer(data, [device, allocated, bytes](void* owned) {
      allocated->device -= bytes;
      const ScopedDevice selected(device);
      check_quietly(cudaFree(owned), "free GPU memory");
    });
  };
}

Allocator pinned_allocator(int device) {
  return [device, allocated = allocated_for(device)](std::size_t bytes) {
    use_device(device);
    void* data = nullptr;
    check(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "allocate pinned memory");
    allocated->pinned += bytes;
    return Buffer(data, [device, allocated, bytes](void* owned) {
      allocated->pinned -= bytes;
      const ScopedDevice selected(device);
      check_quietly(cudaFreeHost(owned), "free pinned memory");
    });
  };
}

void copy_plane(Plane from, Plane to, cudaStream_t stream) {
  // Where the padding may come along, one long copy is quicker than one of many rows.
  const std::size_t span = from.row(from.height - 1) + from.width - from.data;
  const bool whole_rows = from.stride == to.stride && to.stride - to.width < row_alignment;
  check(whole_rows ? cudaMemcpyAsync(to.data, from.data, span, cudaMemcpyDefault, stream)
                   : cudaMemcpy2DAsync(to.data, to.stride, from.data, from.stride, from.width,
                                       from.height, cudaMemcpyDefault, stream),
        "copy a plane");
}

Picture copy_picture(const Picture& from, BufferPool& pool, Memory memory, cudaStream_t stream) {
  Picture to = from.blank_like(pool, from.size());
  to.memory = memory;
  copy_plane(from.y, to.y, stream);
  copy_plane(from.cb, to.cb, stream);
  copy_plane(from.cr, to.cr, stream);
  return to;
}

}  // namespace cutwater::gpu
