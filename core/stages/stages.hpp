#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "core/stages/convolve.hpp"
#include "core/stages/crop.hpp"
#include "core/stages/cutout.hpp"
#include "core/stages/deblur.hpp"
#include "core/stages/diffuse.hpp"
#include "core/stages/gaussian.hpp"
#include "core/stages/graphcut.hpp"
#include "core/stages/inpaint.hpp"
#include "core/stages/median.hpp"
#include "core/stages/overlay.hpp"
#include "core/stages/redact.hpp"
#include "core/stages/rgb_filter.hpp"
#include "core/stages/scale.hpp"
#include "core/stages/sobel.hpp"
#include "core/stages/zones.hpp"

namespace cutwater {

class Setting;

/// The settings of any one stage. Each has a `name` and `==`, and a `read` if users can name it.
/// One that depends on others has a `link`, and one that mixes neighbouring pixels a `reach`.
using Stage = std::variant<  //
    Adjust,                  //
    Color,                   //
    Convolve,                //
    Crop,                    //
    Cutout,                  //
    Deblur,                  //
    Diffuse,                 //
    Gaussian,                //
    Graphcut,                //
    Inpaint,                 //
    Median,                  //
    Overlay,                 //
    Redact,                  //
    RgbConvolve,             //
    Scale,                   //
    Sobel,                   //
    Zones>;

using Stages = std::vector<Stage>;

std::string_view stage_name(const Stage& stage);

/// Reads the items of a `stages` list, and checks that they make sense in that order.
Stages read_stages(const std::vector<Setting>& items);

/// Whether frames leave these stages with a mask.
bool makes_mask(const Stages& stages);

}  // namespace cutwater
