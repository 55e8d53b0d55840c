#include "core/stages/stages.hpp"

#include <algorithm>

#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

/// The stages that users can name.
class Readers {
 public:
  template <class... Kinds>
  explicit Readers(std::type_identity<std::variant<Kinds...>> /*kinds*/) {
    (add<Kinds>(), ...);
  }

  Stage read(const Setting& item) const {
    const auto [name, value] = item.named();
    return readers_[name.one_of(names_)](value);
  }

 private:
  template <class Kind>
  void add() {
    if constexpr (requires { &Kind::read; }) {
      names_.push_back(Kind::name);
      readers_.push_back([](const Setting& value) -> Stage { return Kind::read(value); });
    }
  }

  std::vector<std::string_view> names_;
  std::vector<Stage (*)(const Setting&)> readers_;
};

}  // namespace

std::string_view stage_name(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.name; }, stage);
}

Stages read_stages(const std::vector<Setting>& items) {
  const Readers readers(std::type_identity<Stage>{});
  Stages stages;
  for (const Setting& item : items) stages.push_back(readers.read(item));
  return stages;
}

bool makes_mask(const Stages& stages) {
  return std::ranges::any_of(stages, [](const Stage& stage) {
    return std::visit([](const auto& kind) { return requires { kind.sets_mask; }; }, stage);
  });
}

}  // namespace cutwater
