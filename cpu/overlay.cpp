#include "cpu/engine/context.hpp"
#include "stages/analyze/overlay_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Overlay& settings) {
  return std::make_unique<OverlayStep<Context>>(settings);
}

}  // namespace cutwater::cpu
