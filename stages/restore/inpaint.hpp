#pragma once

#include <string_view>
#include <vector>

#include "core/picture/geometry.hpp"
#include "stages/restore/solver/stopping.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Fills polygons smoothly from their borders, by Laplace's equation on each plane.
struct Inpaint {
  static constexpr std::string_view name = "inpaint";

  /// At least one, and together not the whole picture. Required.
  std::vector<Polygon> polygons;
  solver::Stopping stopping;

  /// Set by `link`: the polygons that later stages redact. The fill treats them as grey, so that it
  /// cannot spread their content.
  std::vector<Polygon> hidden;

  static Inpaint read(const Setting& setting);
  static StageProperties properties() { return {.memory_depends_on_settings = true}; }
  void link(const StagePosition& position);
  bool operator==(const Inpaint&) const = default;
};

}  // namespace cutwater
