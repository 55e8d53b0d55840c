#pragma once

#include <algorithm>

#include "core/picture/geometry.hpp"

namespace cutwater {

class Setting;

/// The planes that a filter works on. Chroma is filtered at its own resolution.
enum class PlaneChoice { all, luma };

/// How many pixels a filter can move part of a pixel's content. A chroma sample is two wide.
constexpr int filter_reach(Size window, PlaneChoice planes) {
  return std::max(window.width, window.height) / 2 * (planes == PlaneChoice::all ? 2 : 1);
}

/// Reads the `planes` key of a stage's settings; `all` if it is not there.
PlaneChoice read_plane_choice(const Setting& stage);

}  // namespace cutwater
