#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "core/stages/convolve.hpp"
#include "core/stages/crop.hpp"
#include "core/stages/gaussian.hpp"
#include "core/stages/graphcut.hpp"
#include "core/stages/median.hpp"
#include "core/stages/sobel.hpp"
#include "core/stages/zones.hpp"

namespace cutwater {

class Setting;

/// The settings of any one stage. Each has a `name` and `==`, and a `read` if users can name it.
using Stage = std::variant<  //
    Convolve,                //
    Crop,                    //
    Gaussian,                //
    Graphcut,                //
    Median,                  //
    Sobel,                   //
    Zones>;

using Stages = std::vector<Stage>;

std::string_view stage_name(const Stage& stage);

/// Reads the items of a `stages` list, and checks that they make sense in that order.
Stages read_stages(const std::vector<Setting>& items);

/// Whether frames leave these stages with a mask.
bool makes_mask(const Stages& stages);

}  // namespace cutwater
