#include "gpu/runtime/check.hpp"
#include "output/encode/jpeg/nvjpeg/convert.hpp"

namespace cutwater::output {
namespace {

__global__ void convert_for_jpeg(const __grid_constant__ JpegConversion conversion) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < conversion.blocks().width && y < conversion.blocks().height) conversion(x, y);
}

}  // namespace

void queue_conversion(const JpegConversion& conversion, cudaStream_t stream) {
  const Size size = conversion.blocks();
  const dim3 block(32, 8);
  const dim3 grid(divide_up(size.width, block.x), divide_up(size.height, block.y));
  convert_for_jpeg<<<grid, block, 0, stream>>>(conversion);
  gpu::check(cudaGetLastError(), "convert a picture for JPEG");
}

}  // namespace cutwater::output
