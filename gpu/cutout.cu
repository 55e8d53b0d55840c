#include "gpu/engine/for_each.cuh"
#include "stages/privacy/cutout_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Cutout& settings) {
  return std::make_unique<CutoutStep<Context>>(settings);
}

}  // namespace cutwater::gpu
