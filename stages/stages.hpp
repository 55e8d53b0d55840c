#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "stages/analyze/overlay.hpp"
#include "stages/analyze/zones.hpp"
#include "stages/color/rgb_filter.hpp"
#include "stages/filter/convolve.hpp"
#include "stages/filter/gaussian.hpp"
#include "stages/filter/median.hpp"
#include "stages/filter/sobel.hpp"
#include "stages/privacy/cutout.hpp"
#include "stages/privacy/redact.hpp"
#include "stages/resize/crop.hpp"
#include "stages/resize/scale.hpp"
#include "stages/restore/deblur.hpp"
#include "stages/restore/diffuse.hpp"
#include "stages/restore/inpaint.hpp"
#include "stages/segment/graphcut.hpp"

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
