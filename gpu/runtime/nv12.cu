#include "gpu/runtime/check.hpp"
#include "gpu/runtime/nv12.hpp"

namespace cutwater::gpu {
namespace {

constexpr int bytes_per_thread = sizeof(uint4);

/// The 16 bytes from (x, y) on. Those beyond the row's end are not read.
__device__ uint4 load(const Plane& plane, int x, int y) {
  const std::uint8_t* from = &plane.at(x, y);
  if (x + bytes_per_thread <= plane.width &&
      reinterpret_cast<std::uintptr_t>(from) % bytes_per_thread == 0) {
    return *reinterpret_cast<const uint4*>(from);
  }
  unsigned words[4] = {};
#pragma unroll
  for (int i = 0; i < bytes_per_thread; ++i) {
    if (x + i < plane.width) words[i / 4] |= unsigned{from[i]} << (i % 4 * 8);
  }
  return {words[0], words[1], words[2], words[3]};
}

/// A thread moves 16 columns of two luma rows, and their chroma.
__global__ void unpack_nv12_kernel(Nv12 from, Planes to) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * bytes_per_thread;
  const int chroma_y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= to.y.width || chroma_y >= to.cb.height) return;

  for (int y = 2 * chroma_y; y < 2 * chroma_y + 2 && y < to.y.height; ++y) {
    *reinterpret_cast<uint4*>(&to.y.at(x, y)) = load(from.y, x, y);
  }
  constexpr unsigned even_bytes = 0x6420;
  constexpr unsigned odd_bytes = 0x7531;
  const uint4 pairs = load(from.chroma, x, chroma_y);
  *reinterpret_cast<uint2*>(&to.cb.at(x / 2, chroma_y)) = {
      __byte_perm(pairs.x, pairs.y, even_bytes), __byte_perm(pairs.z, pairs.w, even_bytes)};
  *reinterpret_cast<uint2*>(&to.cr.at(x / 2, chroma_y)) = {
      __byte_perm(pairs.x, pairs.y, odd_bytes), __byte_perm(pairs.z, pairs.w, odd_bytes)};
}

}  // namespace

void unpack_nv12(const Nv12& from, const Planes& to, cudaStream_t stream) {
  const dim3 block(32, 8);
  const dim3 grid(divide_up(to.y.width, block.x * bytes_per_thread),
                  divide_up(to.cb.height, block.y));
  unpack_nv12_kernel<<<grid, block, 0, stream>>>(from, to);
  check(cudaGetLastError(), "unpack a decoded frame");
}

}  // namespace cutwater::gpu
