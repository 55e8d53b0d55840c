#include "stages/filter/gaussian.hpp"

#include "gpu/engine/context.hpp"
#include "stages/filter/convolve.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Gaussian& settings) {
  return make_step(settings.as_convolve());
}

}  // namespace cutwater::gpu
