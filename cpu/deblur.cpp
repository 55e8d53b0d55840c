#include "cpu/engine/solve.hpp"
#include "stages/restore/deblur_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Deblur& settings) {
  return std::make_unique<DeblurStep<Context>>(settings);
}

}  // namespace cutwater::cpu
