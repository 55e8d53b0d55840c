#include "gpu/engine/for_each.cuh"
#include "stages/segment/graphcut_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Graphcut& settings) {
  return std::make_unique<GraphcutStep<Context>>(settings);
}

}  // namespace cutwater::gpu
