#include "gpu/engine/for_each.cuh"
#include "gpu/runtime/check.hpp"

namespace cutwater::gpu {
namespace {

/// A kernel, unlike a copy, is merged over the frames of a batch.
struct CopyBytes {
  const std::byte* from;
  std::byte* to;

  __device__ void operator()(int x, int /*y*/) const { to[x] = from[x]; }
};

}  // namespace

void Context::cut(const CutGraph& graph, Plane mask) {
  void* workspace = borrow(cut_workspace_bytes(mask.size())).get();
  program_.passes.push_back({.stage = program_.stage, .cut = CutTask{graph, mask, workspace}});
}

Buffer Context::borrow(std::size_t bytes) {
  return program_.buffers.emplace_back(device_pool_.acquire(bytes));
}

Buffer Context::allocate(std::size_t bytes, const void* content) {
  Buffer buffer = device_pool_.allocate(bytes);
  // A copy from pageable memory has read its source by the time the call returns.
  check(content != nullptr
            ? cudaMemcpyAsync(buffer.get(), content, bytes, cudaMemcpyHostToDevice, stream_)
            : cudaMemsetAsync(buffer.get(), 0, bytes, stream_),
        "fill a stage's state");
  return program_.buffers.emplace_back(std::move(buffer));
}

void Context::read_back_bytes(const void* values, std::size_t bytes, ReadBack use) {
  void* host = program_.buffers.emplace_back(pinned_pool_.acquire(bytes)).get();
  for_each({static_cast<int>(bytes), 1},
           CopyBytes{static_cast<const std::byte*>(values), static_cast<std::byte*>(host)});
  program_.when_done.emplace_back([host, use = std::move(use)](Frame& frame) { use(host, frame); });
}

}  // namespace cutwater::gpu
