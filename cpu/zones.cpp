#include "cpu/engine/context.hpp"
#include "stages/analyze/zones_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Zones& settings) {
  return std::make_unique<ZonesStep<Context>>(settings);
}

}  // namespace cutwater::cpu
