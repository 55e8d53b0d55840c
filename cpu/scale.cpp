#include "core/stages/scale_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Scale& settings) {
  return std::make_unique<ScaleStep<Context>>(settings);
}

}  // namespace cutwater::cpu
