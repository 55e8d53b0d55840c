#include "core/stages/redact_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {

template <>
std::unique_ptr<Step> make_step(const Redact& settings) {
  return std::make_unique<RedactStep<Context>>(settings);
}

}  // namespace cutwater::cpu
