#include "gpu/runtime/memory.hpp"

#include "gpu/runtime/check.hpp"
#include "gpu/runtime/handles.hpp"

namespace cutwater::gpu {

Allocator device_allocator(int device) {
  return [device](std::size_t bytes) {
    use_device(device);
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), "allocate GPU memory");
    return Buffer(data, [device](void* owned) {
      // The last handle may go on any thread, which would otherwise start a context on GPU 0.
      check_quietly(cudaSetDevice(device), "select the GPU");
      check_quietly(cudaFree(owned), "free GPU memory");
    });
  };
}

Allocator pinned_allocator(int device) {
  return [device](std::size_t bytes) {
    use_device(device);
    void* data = nullptr;
    check(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "allocate pinned memory");
    return Buffer(data, [device](void* owned) {
      check_quietly(cudaSetDevice(device), "select the GPU");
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
