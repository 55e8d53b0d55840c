#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/engine/context.hpp"

namespace cutwater::cpu {

/// A copy of the plane with `margin` repeats of the edge to the left and to the right.
inline OwnedPlane with_side_margins(Plane plane, int margin, Context& context) {
  OwnedPlane padded = context.new_plane({plane.width + 2 * margin, plane.height});
  for (int y = 0; y < plane.height; ++y) {
    const std::uint8_t* from = plane.row(y);
    std::uint8_t* to = std::fill_n(padded.row(y), margin, from[0]);
    to = std::copy_n(from, plane.width, to);
    std::fill_n(to, margin, from[plane.width - 1]);
  }
  return padded;
}

}  // namespace cutwater::cpu
