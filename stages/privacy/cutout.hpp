#pragma once

#include <optional>
#include <string_view>

#include "core/picture/color_space.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Keeps the foreground and replaces the rest; all of the picture while the mask is not trusted.
struct Cutout {
  static constexpr std::string_view name = "cutout";

  /// The colour of the rest. By default there is none, and it is blurred.
  std::optional<Rgb> background;

  static Cutout read(const Setting& setting);
  static StageProperties properties() { return {.needs_mask_for = name, .hides_background = true}; }
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Cutout&) const = default;
};

}  // namespace cutwater
