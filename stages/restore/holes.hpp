#pragma once

#include <cstdint>

#include "stages/restore/inpaint.hpp"
#include "stages/restore/solver/multigrid.hpp"

namespace cutwater {

/// Where in its plane an element of the solver's grid lies.
struct alignas(8) GridPosition {
  /// The bits of `known`.
  static constexpr int west = 1, east = 2, north = 4, south = 8;

  std::int16_t x = 0, y = 0;
  std::uint8_t known = 0;  ///< The neighbours that the fill takes its values from.
  bool in_hole = false;
};

/// The samples that an `inpaint` fills in one plane, in host memory. Rows and columns that cross no
/// hole are left out, so polygons far apart cost little more than their area.
struct Holes {
  /// A whole number of quads wide, and of even height. Empty if no polygon is in the picture.
  OwnedGrid<GridPosition> sites;
  /// No link crosses the picture's border, which is equivalent to repeating the edge.
  solver::Network network;
};

struct PictureHoles {
  Holes luma;
  Holes chroma;  ///< The chroma samples that cover any pixel of a hole.
};

/// The hidden polygons are widened by `spread` pixels.
PictureHoles find_holes(const Inpaint& inpaint, const Viewport& viewport, int spread);

}  // namespace cutwater
