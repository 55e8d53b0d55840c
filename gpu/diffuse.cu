#include "core/stages/diffuse_step.hpp"
#include "gpu/team.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Diffuse& settings) {
  return std::make_unique<DiffuseStep<Context>>(settings);
}

}  // namespace cutwater::gpu
