#include "core/stages/graphcut_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Graphcut& settings) {
  return std::make_unique<GraphcutStep<Context>>(settings);
}

}  // namespace cutwater::gpu
