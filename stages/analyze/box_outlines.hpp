#pragma once

#include <cmath>

#include "stages/analyze/component_table.hpp"
#include "stages/common/repaint.hpp"

namespace cutwater {

/// Takes a coordinate from one viewport to another along one axis. It works in fixed point, so that
/// both back ends round alike.
struct AxisMapping {
  static constexpr int fraction_bits = 24;

  /// The images of 0 and of 1.
  static AxisMapping through(double origin, double next, int limit) {
    return {std::llround(std::ldexp(next - origin, fraction_bits)),
            std::llround(std::ldexp(origin + 0.5, fraction_bits)), limit};
  }

  CUTWATER_PORTABLE int operator()(int at) const {
    const long long mapped = (at * scale + offset) >> fraction_bits;
    return mapped < 0 ? 0 : (mapped > limit ? limit : static_cast<int>(mapped));
  }

  long long scale, offset;
  int limit;
};

/// Copies the components' boxes into the pixels of a picture that may since have been scaled or
/// cropped.
struct MapBoxes {
  static MapBoxes of(const Mask::ComponentsAt& found, const Viewport& to, ComponentTable* mapped) {
    const Box first = found.viewport.to_source(0, 0, 1, 1);
    const Point origin = to.to_pixels({first.x0, first.y0});
    const Point next = to.to_pixels({first.x1, first.y1});
    return {found.table.get(), mapped, AxisMapping::through(origin.x, next.x, to.size.width),
            AxisMapping::through(origin.y, next.y, to.size.height)};
  }

  CUTWATER_PORTABLE void operator()(int row, int /*y*/) const {
    const BoundingBox box = from->rows[row].box;
    to->rows[row] = {from->rows[row].pixels,
                     {x(box.left), y(box.top), x(box.right), y(box.bottom)}};
  }

  const ComponentTable* from;
  ComponentTable* to;
  AxisMapping x, y;
};

/// The region of the lines along the inside of each box's edges.
struct BoxOutlines {
  const ComponentTable* table;
  int thickness;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    const auto between = [x](int left, int right) {
      return bits_within(x, right) & ~bits_within(x, left);
    };
    std::uint32_t bits = 0;
    for (int i = 0; i < ComponentTable::capacity && table->rows[i].pixels > 0; ++i) {
      const BoundingBox box = table->rows[i].box;
      if (y < box.top || y >= box.bottom) continue;
      const bool has_inside = y >= box.top + thickness && y < box.bottom - thickness;
      bits |= between(box.left, box.right) &
              ~(has_inside ? between(box.left + thickness, box.right - thickness) : 0);
    }
    return bits;
  }
};

}  // namespace cutwater
