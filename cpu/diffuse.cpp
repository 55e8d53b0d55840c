#include "core/stages/diffuse_step.hpp"
#include "cpu/solve.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Diffuse& settings) {
  return std::make_unique<DiffuseStep<Context>>(settings);
}

}  // namespace cutwater::cpu
