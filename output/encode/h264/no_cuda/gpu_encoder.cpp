#include "output/encode/h264/gpu_encoder.hpp"

#include "core/base/error.hpp"

namespace cutwater::h264 {

std::unique_ptr<GpuEncoder> make_gpu_encoder(const Settings&, int) {
  throw Error("this build of cutwater has no CUDA");
}

}  // namespace cutwater::h264
