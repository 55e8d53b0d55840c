#include "core/stages/crop_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Crop& settings) {
  return std::make_unique<CropStep<Context>>(settings);
}

}  // namespace cutwater::gpu
