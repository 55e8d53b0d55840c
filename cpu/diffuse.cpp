#include "cpu/engine/solve.hpp"
#include "stages/restore/diffuse_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Diffuse& settings) {
  return std::make_unique<DiffuseStep<Context>>(settings);
}

}  // namespace cutwater::cpu
