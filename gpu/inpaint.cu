#include "gpu/engine/for_each.cuh"
#include "gpu/engine/team.cuh"
#include "stages/restore/inpaint_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Inpaint& settings) {
  return std::make_unique<InpaintStep<Context>>(settings);
}

}  // namespace cutwater::gpu
