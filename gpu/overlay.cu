#include "core/stages/overlay_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Overlay& settings) {
  return std::make_unique<OverlayStep<Context>>(settings);
}

}  // namespace cutwater::gpu
