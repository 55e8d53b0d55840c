#include "cpu/engine/context.hpp"
#include "stages/resize/crop_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Crop& settings) {
  return std::make_unique<CropStep<Context>>(settings);
}

}  // namespace cutwater::cpu
