#include "stages/stages.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

constexpr std::size_t max_stages = 64;

/// Finds the reader for an item of a `stages` list.
class StageReaders {
 public:
  template <StageSettings... Kinds>
  explicit StageReaders(std::type_identity<std::variant<Kinds...>> /*kinds*/) {
    (add<Kinds>(), ...);
  }

  Stage read(const Setting& item) const {
    const auto [name, value] = item.named();
    const std::size_t index = name.one_of(names_);
    for (const KeyedReader& keyed : keyed_) {
      if (keyed.name == names_[index] && value.find(keyed.key)) return keyed.read(value);
    }
    return readers_[index](value);
  }

 private:
  using Read = Stage (*)(const Setting&);

  struct KeyedReader {
    std::string_view name, key;
    Read read;
  };

  template <class Kind>
  void add() {
    const Read reader = [](const Setting& value) -> Stage { return Kind::read(value); };
    const StageProperties properties = Kind{}.properties();
    if (!properties.selecting_key.empty()) {
      keyed_.push_back({Kind::name, properties.selecting_key, reader});
    } else if (!properties.implicit) {
      names_.push_back(Kind::name);
      readers_.push_back(reader);
    }
  }

  std::vector<std::string_view> names_;
  std::vector<Read> readers_;
  std::vector<KeyedReader> keyed_;
};

}  // namespace

std::string_view stage_name(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.name; }, stage);
}

StageProperties properties_of(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.properties(); }, stage);
}

Stages read_stages(const std::vector<Setting>& items) {
  if (items.size() > max_stages) {
    items[max_stages].fail(fmt::format("there can be at most {} stages", max_stages));
  }
  const StageReaders readers(std::type_identity<Stage>{});
  Stages stages;
  std::vector<StageProperties> properties;
  for (const Setting& item : items) {
    properties.push_back(properties_of(stages.emplace_back(readers.read(item))));
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Setting setting = items[i].named().value;
    const StagePosition position(properties, i, setting);
    const std::string_view use = properties[i].needs_mask_for;
    if (!use.empty() && position.mask_source() == nullptr) {
      setting.fail(fmt::format("{} needs a mask: put a `graphcut` stage before it", use));
    }
    std::visit([&](auto& kind) { kind.link(position); }, stages[i]);
  }
  return stages;
}

bool makes_mask(const Stages& stages) {
  return std::ranges::any_of(stages, &StageProperties::sets_mask, properties_of);
}

bool finds_people(const Stages& stages) {
  return std::ranges::any_of(stages, &StageProperties::finds_people, properties_of);
}

Viewport viewport_after(const Stages& stages, Size source) {
  Viewport viewport{.size = source};
  for (const Stage& stage : stages) viewport = properties_of(stage).output(viewport);
  return viewport;
}

bool show_same_scene(std::span<const Stage> a, std::span<const Stage> b) {
  const auto changing =
      std::views::filter([](const Stage& stage) { return properties_of(stage).changes_scene; });
  return std::ranges::equal(a | changing, b | changing);
}

}  // namespace cutwater
