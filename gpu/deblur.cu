#include "core/stages/deblur_step.hpp"
#include "gpu/team.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Deblur& settings) {
  return std::make_unique<DeblurStep<Context>>(settings);
}

}  // namespace cutwater::gpu
