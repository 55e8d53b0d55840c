#include "core/stages/redact_step.hpp"
#include "gpu/for_each.cuh"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Redact& settings) {
  return std::make_unique<RedactStep<Context>>(settings);
}

}  // namespace cutwater::gpu
