#include "gpu/engine/for_each.cuh"
#include "stages/resize/crop_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Crop& settings) {
  return std::make_unique<CropStep<Context>>(settings);
}

}  // namespace cutwater::gpu
