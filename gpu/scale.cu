#include "gpu/engine/for_each.cuh"
#include "stages/resize/scale_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Scale& settings) {
  return std::make_unique<ScaleStep<Context>>(settings);
}

}  // namespace cutwater::gpu
