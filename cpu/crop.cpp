#include "core/stages/crop_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Crop& settings) {
  return std::make_unique<CropStep<Context>>(settings);
}

}  // namespace cutwater::cpu
