#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "stages/stages.hpp"

namespace cutwater {

/// A stage's place in a list that is being read. The stage's `link` uses it to check that it makes
/// sense there, and to tell other stages what it needs of them.
class Placement {
 public:
  Placement(Stages& stages, std::size_t index, const Setting& setting)
      : stages_(stages), index_(index), setting_(setting) {}

  /// What the user wrote for this stage, to point errors at.
  const Setting& setting() const { return setting_; }

  std::span<Stage> before() const { return stages_.first(index_); }
  std::span<Stage> after() const { return stages_.subspan(index_ + 1); }
  std::span<Stage> all() const { return stages_; }

  /// The `graphcut` whose mask arrives here. Without one, fails and says that `what` needs it.
  Graphcut& require_mask(std::string_view what) const;

 private:
  std::span<Stage> stages_;
  std::size_t index_;
  const Setting& setting_;
};

template <class Kind>
std::vector<Kind*> stages_of_kind(std::span<Stage> stages) {
  std::vector<Kind*> found;
  for (Stage& stage : stages) {
    if (auto* kind = std::get_if<Kind>(&stage)) found.push_back(kind);
  }
  return found;
}

/// How many pixels these stages together can move part of a pixel's content: the sum of the
/// `reach()` of those that have one.
int reach_of(std::span<const Stage> stages);

/// Whether a `graphcut` would see the same after either list, outside the polygons that it ignores.
bool show_same_scene(std::span<const Stage> a, std::span<const Stage> b);

}  // namespace cutwater
