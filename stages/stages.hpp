#pragma once

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "stages/stage.hpp"
#include "stages/stage_list.hpp"  // Generated from the list in stages/CMakeLists.txt.

namespace cutwater {

using Stages = std::vector<Stage>;

std::string_view stage_name(const Stage& stage);
StageProperties properties_of(const Stage& stage);

/// Reads the items of a `stages` list, and checks that they make sense in that order.
Stages read_stages(const std::vector<Setting>& items);

/// Reads the stages of a branch, which run after a camera's own for some of its outputs. They may
/// use the mask that `trunk` makes, but not make one.
Stages read_branch_stages(const std::vector<Setting>& items, const Stages& trunk);

/// Reads a camera's own stages so that they also serve these branches. A model then guards its
/// scene for a branch that hides people, just as for a later stage of its own list.
Stages read_trunk_stages(const std::vector<Setting>& items, const std::vector<Stages>& branches);

/// A trunk that makes a mask, to check a branch whose camera is not known.
Stages any_trunk_with_mask();

/// Adds the step that measures the mask in these zones, if there are any.
Stages with_zones(Stages stages, const std::vector<Zone>& zones);

/// Whether frames leave these stages with a mask.
bool makes_mask(const Stages& stages);

/// Whether they need the person detector.
bool finds_people(const Stages& stages);

/// The size and the place in the source of the picture that these stages make of one of that size.
Viewport viewport_after(const Stages& stages, Size source);

/// Whether both lists give the same picture, apart from the polygons that they hide.
bool show_same_scene(std::span<const Stage> a, std::span<const Stage> b);

}  // namespace cutwater
