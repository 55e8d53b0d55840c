#include "core/stages/gaussian.hpp"

#include "core/stages/convolve.hpp"
#include "gpu/context.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Gaussian& settings) {
  return make_step(settings.as_convolve());
}

}  // namespace cutwater::gpu
