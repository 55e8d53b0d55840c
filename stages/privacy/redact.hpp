#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/color_space.hpp"
#include "core/picture/geometry.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Hides polygons, the foreground or both. While the mask is not trusted, hiding the foreground
/// hides the whole picture.
struct Redact {
  static constexpr std::string_view name = "redact";

  enum class Style {
    pixelate,
    blur,
    fill,
    background,  ///< The learned empty scene over the foreground; all else is filled.
  };

  Style style = Style::pixelate;
  /// What is filled gets this colour.
  Rgb color{0, 0, 0};
  std::vector<Polygon> polygons;
  /// Must be written if there are polygons.
  bool foreground = true;
  /// How far the cover extends beyond the foreground, as a share of the picture's height, 0 to 1.
  double grow = 0.06;
  /// How long a pixel stays covered after it was last foreground, in stream time, up to an hour.
  Duration hold = std::chrono::milliseconds(200);
  /// Whether the person detector checks the learned scene. `link` clears it if there is none.
  bool find_people = true;

  /// Set by `link`: the polygons that later stages hide, which must not affect the blocks' means.
  std::vector<Polygon> hidden_later;
  /// Set by `link`: whether a later stage paints with the empty scene.
  bool passes_on_empty_scene = false;

  bool paints_empty_scene() const { return foreground && style == Style::background; }

  static Redact read(const Setting& setting);
  StageProperties properties() const;
  void link(const StagePosition& position);
  bool operator==(const Redact&) const = default;
};

}  // namespace cutwater
