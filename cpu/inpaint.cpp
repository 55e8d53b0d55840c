#include "core/stages/inpaint_step.hpp"
#include "cpu/solve.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Inpaint& settings) {
  return std::make_unique<InpaintStep<Context>>(settings);
}

}  // namespace cutwater::cpu
