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
