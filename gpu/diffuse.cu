#include "gpu/engine/team.cuh"
#include "stages/restore/diffuse_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Diffuse& settings) {
  return std::make_unique<DiffuseStep<Context>>(settings);
}

}  // namespace cutwater::gpu
