#pragma once

#include <vector>

#include "stages/stages.hpp"

/// A branch is a list of stages that runs after a camera's own, for some of its outputs.
namespace cutwater {

/// Reads a branch's stages. They may use the mask that `trunk` makes, but not make one.
Stages read_branch_stages(const std::vector<Setting>& items, const Stages& trunk);

/// Reads a camera's own stages so that they also serve these branches. A model then guards its
/// scene for a branch that hides people, just as for a later stage of its own list.
Stages read_trunk_stages(const std::vector<Setting>& items, const std::vector<Stages>& branches);

}  // namespace cutwater
