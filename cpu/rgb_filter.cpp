#include "cpu/engine/context.hpp"
#include "stages/color/rgb_filter_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Color& settings) {
  return std::make_unique<RgbFilterStep<Context>>(settings.filter);
}

template <>
std::unique_ptr<Step> make_step(const Adjust& settings) {
  return std::make_unique<RgbFilterStep<Context>>(settings.filter);
}

template <>
std::unique_ptr<Step> make_step(const RgbConvolve& settings) {
  return std::make_unique<RgbFilterStep<Context>>(settings.filter);
}

}  // namespace cutwater::cpu
