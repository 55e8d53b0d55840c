#pragma once

#include "gpu/engine/context.hpp"

namespace cutwater::gpu {

template <class Op>
struct ForEach {
  Op op;
  Size size;
};

template <class Op>
__global__ void for_each_kernel(const __grid_constant__ Batch<ForEach<Op>> batch) {
  const auto& [op, size] = batch.mine();
  await_earlier_launches();
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < size.width && y < size.height) op(x, y);
}

template <class Op>
void Context::for_each(Size size, const Op& op) {
  if (size.area() == 0) return;
  const dim3 block(32, 8);
  const dim3 grid(divide_up(size.width, block.x), divide_up(size.height, block.y));
  launch(for_each_kernel<Op>, {.grid = grid, .block = block, .early = true}, ForEach<Op>{op, size});
}

}  // namespace cutwater::gpu
