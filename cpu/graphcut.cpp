#include "cpu/engine/context.hpp"
#include "stages/segment/graphcut_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Graphcut& settings) {
  return std::make_unique<GraphcutStep<Context>>(settings);
}

}  // namespace cutwater::cpu
