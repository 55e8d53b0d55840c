#include "cpu/engine/context.hpp"
#include "stages/resize/scale_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Scale& settings) {
  return std::make_unique<ScaleStep<Context>>(settings);
}

}  // namespace cutwater::cpu
