#include "core/stages/inpaint_step.hpp"
#include "gpu/for_each.cuh"
#include "gpu/team.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Inpaint& settings) {
  return std::make_unique<InpaintStep<Context>>(settings);
}

}  // namespace cutwater::gpu
