#include "core/stages/scale_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Scale& settings) {
  return std::make_unique<ScaleStep<Context>>(settings);
}

}  // namespace cutwater::gpu
