#include "cpu/engine/context.hpp"
#include "stages/privacy/redact_step.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Redact& settings) {
  return std::make_unique<RedactStep<Context>>(settings);
}

}  // namespace cutwater::cpu
