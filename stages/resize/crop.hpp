#pragma once

#include <string_view>

#include "core/picture/geometry.hpp"

namespace cutwater {

class Placement;
class Setting;

/// Keeps a rectangle of the picture and the mask.
struct Crop {
  static constexpr std::string_view name = "crop";

  /// In source coordinates; its edges round to even pixels. Required.
  Box box;

  static Crop read(const Setting& setting);
  void link(const Placement& placement) const;
  bool operator==(const Crop&) const = default;
};

}  // namespace cutwater
