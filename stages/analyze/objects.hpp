#pragma once

#include <string_view>

#include "stages/stage.hpp"

namespace cutwater {

/// Lists the mask's connected components in `Frame::components`.
struct Objects {
  static constexpr std::string_view name = "objects";

  /// Smaller components are left out. A share of the picture, 0 to 1.
  double min_area = 0.0005;

  static Objects read(const Setting& setting);
  static StageProperties properties() {
    return {.needs_mask_for = name, .lists_objects = true, .changes_scene = false};
  }
  static void link(const StagePosition& position);
  bool operator==(const Objects&) const = default;
};

}  // namespace cutwater
