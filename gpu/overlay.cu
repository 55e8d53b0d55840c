#include "gpu/engine/for_each.cuh"
#include "stages/analyze/overlay_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Overlay& settings) {
  return std::make_unique<OverlayStep<Context>>(settings);
}

}  // namespace cutwater::gpu
