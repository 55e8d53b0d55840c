#include "core/stages/cutout_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Cutout& settings) {
  return std::make_unique<CutoutStep<Context>>(settings);
}

}  // namespace cutwater::gpu
