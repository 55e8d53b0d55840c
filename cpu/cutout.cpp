#include "cpu/engine/context.hpp"
#include "stages/privacy/cutout_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Cutout& settings) {
  return std::make_unique<CutoutStep<Context>>(settings);
}

}  // namespace cutwater::cpu
