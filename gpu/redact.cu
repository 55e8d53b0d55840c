#include "gpu/engine/for_each.cuh"
#include "stages/privacy/redact_step.hpp"

namespace cutwater::gpu {

template <>
std::unique_ptr<Step> make_step(const Redact& settings) {
  return std::make_unique<RedactStep<Context>>(settings);
}

}  // namespace cutwater::gpu
