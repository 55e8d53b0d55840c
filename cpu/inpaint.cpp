#include "cpu/engine/solve.hpp"
#include "stages/restore/inpaint_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Inpaint& settings) {
  return std::make_unique<InpaintStep<Context>>(settings);
}

}  // namespace cutwater::cpu
