#include "core/stages/zones_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Zones& settings) {
  return std::make_unique<ZonesStep<Context>>(settings);
}

}  // namespace cutwater::gpu
