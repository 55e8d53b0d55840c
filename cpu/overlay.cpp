#include "core/stages/overlay_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Overlay& settings) {
  return std::make_unique<OverlayStep<Context>>(settings);
}

}  // namespace cutwater::cpu
