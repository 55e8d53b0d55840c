#include "core/stages/graphcut_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Graphcut& settings) {
  return std::make_unique<GraphcutStep<Context>>(settings);
}

}  // namespace cutwater::cpu
