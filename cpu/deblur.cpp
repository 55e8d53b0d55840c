#include "core/stages/deblur_step.hpp"
#include "cpu/solve.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Deblur& settings) {
  return std::make_unique<DeblurStep<Context>>(settings);
}

}  // namespace cutwater::cpu
