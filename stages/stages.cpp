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

std::vector<StageProperties> all_properties(const Stages& stages) {
  std::vector<StageProperties> all;
  std::ranges::transform(stages, std::back_inserter(all), properties_of);
  return all;
}

/// Reads stages that come between those with the properties `before` and `after`.
Stages read_between(const std::vector<Setting>& items, std::vector<StageProperties> before,
                    const std::vector<StageProperties>& after) {
  if (items.size() > max_stages) {
    items[max_stages].fail(fmt::format("there can be at most {} stages", max_stages));
  }
  const StageReaders readers(std::type_identity<Stage>{});
  const std::size_t first = before.size();
  Stages stages;
  std::vector<StageProperties> properties = std::move(before);
  for (const Setting& item : items) {
    properties.push_back(properties_of(stages.emplace_back(readers.read(item))));
  }
  properties.insert(properties.end(), after.begin(), after.end());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Setting setting = items[i].named().value;
    const StagePosition position(properties, first + i, setting);
    const std::string_view use = properties[first + i].needs_mask_for;
    if (!use.empty() && position.mask_source() == nullptr) {
      setting.fail(fmt::format("{} needs a mask: put a `graphcut` stage before it", use));
    }
    std::visit([&](auto& kind) { kind.link(position); }, stages[i]);
  }
  return stages;
}

}  // namespace

std::string_view stage_name(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.name; }, stage);
}

StageProperties properties_of(const Stage& stage) {
  return std::visit([](const auto& kind) { return kind.properties(); }, stage);
}

Stages read_stages(const std::vector<Setting>& items) { return read_between(items, {}, {}); }

Stages read_branch_stages(const std::vector<Setting>& items, const Stages& trunk) {
  Stages stages = read_between(items, all_properties(trunk), {});
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (properties_of(stages[i]).sets_mask) {
      items[i].named().key.fail("an output cannot make a mask; put this among the camera's stages");
    }
  }
  return stages;
}

Stages read_trunk_stages(const std::vector<Setting>& items, const std::vector<Stages>& branches) {
  std::vector<StageProperties> later;
  for (const Stages& branch : branches) {
    // Only what they need of the mask counts. A branch's polygons must not change the others' view.
    for (const StageProperties& stage : all_properties(branch)) {
      later.push_back({.needs_mask_for = stage.needs_mask_for,
                       .needs_empty_scene = stage.needs_empty_scene,
                       .hides_foreground = stage.hides_foreground,
                       .finds_people = stage.finds_people,
                       .hides_background = stage.hides_background});
    }
  }
  return read_between(items, {}, later);
}

Stages any_trunk_with_mask() { return {Graphcut{}}; }

Stages with_zones(Stages stages, const std::vector<Zone>& zones) {
  if (!zones.empty()) stages.emplace_back(Zones{zones});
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
