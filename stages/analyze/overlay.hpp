#pragma once

#include <string_view>

#include "core/picture/color_space.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Draws the mask on the picture.
struct Overlay {
  static constexpr std::string_view name = "overlay";

  enum class Style {
    outline,  ///< A line along the inside of the foreground's edge.
    tint,     ///< Half of the colour over all of the foreground.
    boxes,    ///< A rectangle around each of the `objects`.
  };

  Style style = Style::outline;
  Rgb color{0, 255, 0};

  static Overlay read(const Setting& setting);
  static StageProperties properties() { return {.needs_mask_for = name}; }
  void link(const StagePosition& position) const;
  bool operator==(const Overlay&) const = default;
};

}  // namespace cutwater
