#include "gpu/engine/team.cuh"
#include "stages/restore/deblur_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Deblur& settings) {
  return std::make_unique<DeblurStep<Context>>(settings);
}

}  // namespace cutwater::gpu
