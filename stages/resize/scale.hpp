#pragma once

#include <optional>
#include <string_view>

#include "core/picture/geometry.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Resizes the picture and the mask: by the mean over each pixel's area down, bilinearly up.
struct Scale {
  static constexpr std::string_view name = "scale";

  /// In pixels, 1 to 8192. At least one is required; alone, it keeps the aspect.
  std::optional<int> width;
  std::optional<int> height;

  Size size_for(Size source) const;

  static Scale read(const Setting& setting);
  StageProperties properties() const;
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Scale&) const = default;
};

}  // namespace cutwater
