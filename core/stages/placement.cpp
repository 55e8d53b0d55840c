#include "core/stages/placement.hpp"

#include <fmt/core.h>

#include "core/settings/setting.hpp"

namespace cutwater {

Graphcut& Placement::require_mask(std::string_view what) const {
  const auto graphcuts = stages_of_kind<Graphcut>(before());
  if (graphcuts.empty()) {
    setting_.fail(fmt::format("{} needs a mask: put a `graphcut` stage before it", what));
  }
  return *graphcuts.back();
}

int reach_of(std::span<const Stage> stages) {
  int reach = 0;
  const auto add = [&](const auto& kind) {
    if constexpr (requires { kind.reach(); }) reach += kind.reach();
  };
  for (const Stage& stage : stages) std::visit(add, stage);
  return reach;
}

}  // namespace cutwater
