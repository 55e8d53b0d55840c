#pragma once

#include <string_view>

#include "core/picture/geometry.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Keeps a rectangle of the picture and the mask.
struct Crop {
  static constexpr std::string_view name = "crop";

  /// In source coordinates; its edges round to even pixels. Required.
  Box box;

  static Crop read(const Setting& setting);
  StageProperties properties() const;
  void link(const StagePosition& position) const;
  bool operator==(const Crop&) const = default;
};

}  // namespace cutwater
