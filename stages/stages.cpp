#include "stages/stages.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/settings/setting.hpp"
#include "stages/placement.hpp"

namespace cutwater {
namespace {

constexpr std::size_t max_stages = 64;

/// The stages that users can name. Of two with one name, one has a `key` that selects it.
class Readers {
 public:
  template <class... Kinds>
  explicit Readers(std::type_identity<std::variant<Kinds...>> /*kinds*/) {
    (add<Kinds>(), ...);
  }

  Stage read(const Setting& item) const {
    const auto [name, value] = item.named();
    const std::size_t index = name.one_of(names_);
    for (const Keyed& keyed : keyed_) {
      if (keyed.name == names_[index] && value.find(keyed.key)) return keyed.read(value);
    }
    return readers_[index](value);
  }

 private:
  using Read = Stage (*)(const Setting&);

  struct Keyed {
    std::string_view name, key;
    Read read;
  };

  template <class Kind>
  static Stage read_as(const Setting& value) {
    return Kind::read(value);
  }

  template <class Kind>
  void add() {
    if constexpr (requires { Kind::key; }) {
      keyed_.push_back({Kind::name, Kind::key, read_as<Kind>});
    } else if constexpr (requires { &Kind::read; }) {
      names_.push_back(Kind::name);
      readers_.push_back(read_as<Kind>);
    }
  }

  std::vector<std::string_view> names_;
  std::vector<Read> readers_;
  std::vector<Keyed> keyed_;
};

void link(Stage& stage, const Placement& placement) {
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.link(placement); }) kind.link(placement);
      },
      stage);
}

}  // namespace

std::string_view stage_name(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.name; }, stage);
}

Stages read_stages(const std::vector<Setting>& items) {
  if (items.size() > max_stages) {
    items[max_stages].fail(fmt::format("there can be at most {} stages", max_stages));
  }
  const Readers readers(std::type_identity<Stage>{});
  Stages stages;
  for (const Setting& item : items) stages.push_back(readers.read(item));
  for (std::size_t i = 0; i < stages.size(); ++i) {
    link(stages[i], Placement(stages, i, items[i].named().value));
  }
  return stages;
}

bool makes_mask(const Stages& stages) {
  return std::ranges::any_of(stages, [](const Stage& stage) {
    return std::visit([](const auto& kind) { return requires { kind.sets_mask; }; }, stage);
  });
}

}  // namespace cutwater
