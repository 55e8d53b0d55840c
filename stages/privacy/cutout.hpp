#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/picture/color_space.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Keeps the foreground and replaces the rest; all of the picture while the mask is not trusted.
struct Cutout {
  static constexpr std::string_view name = "cutout";

  /// The colour of the rest. By default there is none, and it is blurred.
  std::optional<Rgb> background;
  /// Set by `link`: the polygons that later stages hide, which must not affect the blur.
  std::vector<Polygon> hidden_later;

  static Cutout read(const Setting& setting);
  static StageProperties properties() { return {.needs_mask_for = name, .hides_background = true}; }
  void link(const StagePosition& position) { hidden_later = hidden_polygons(position.after()); }
  bool operator==(const Cutout&) const = default;
};

}  // namespace cutwater
