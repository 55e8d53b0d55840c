#include "core/stages/stages.hpp"

#include <algorithm>
#include <array>

#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

template <class... Kinds>
Stage read_one_of(const Setting& item, std::type_identity<std::variant<Kinds...>> /*kinds*/) {
  constexpr std::array readers{+[](const Setting& value) -> Stage { return Kinds::read(value); }...};
  const auto [name, value] = item.named();
  return readers.at(name.one_of({Kinds::name...}))(value);
}

}  // namespace

std::string_view stage_name(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.name; }, stage);
}

Stages read_stages(const std::vector<Setting>& items) {
  Stages stages;
  for (const Setting& item : items) stages.push_back(read_one_of(item, std::type_identity<Stage>{}));
  return stages;
}

bool makes_mask(const Stages& stages) {
  return std::ranges::any_of(stages, [](const Stage& stage) {
    return std::visit([](const auto& kind) { return requires { kind.sets_mask; }; }, stage);
  });
}

}  // namespace cutwater
