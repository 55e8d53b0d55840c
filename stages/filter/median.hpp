#pragma once

#include <string_view>

#include "core/picture/geometry.hpp"
#include "stages/common/plane_choice.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Replaces each sample with the median of the window around it.
struct Median {
  static constexpr std::string_view name = "median";

  /// The window's odd width and height, 1 to 31.
  Size size{3, 3};
  /// Takes the median along each row, then down each column of the result.
  bool approximate = false;
  PlaneChoice planes = PlaneChoice::all;

  static Median read(const Setting& setting);
  StageProperties properties() const { return {.reach = filter_reach(size, planes)}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Median&) const = default;
};

}  // namespace cutwater
