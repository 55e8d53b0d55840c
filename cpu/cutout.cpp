#include "core/stages/cutout_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Cutout& settings) {
  return std::make_unique<CutoutStep<Context>>(settings);
}

}  // namespace cutwater::cpu
