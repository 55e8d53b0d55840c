#include "stages/placement.hpp"

#include <algorithm>
#include <ranges>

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

bool show_same_scene(std::span<const Stage> a, std::span<const Stage> b) {
  const auto visible = std::views::filter([](const Stage& stage) {
    const auto* redact = std::get_if<Redact>(&stage);
    return redact == nullptr || redact->foreground;
  });
  return std::ranges::equal(a | visible, b | visible);
}

}  // namespace cutwater
