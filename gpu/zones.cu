#include "gpu/engine/for_each.cuh"
#include "stages/analyze/zones_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Zones& settings) {
  return std::make_unique<ZonesStep<Context>>(settings);
}

}  // namespace cutwater::gpu
