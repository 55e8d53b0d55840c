#pragma once

#include <algorithm>
#include <cmath>

#include "core/picture/geometry.hpp"

namespace cutwater {

/// `part`, which is given as shares of `whole`, in the coordinates that `whole` is in.
constexpr Box within(const Box& whole, const Box& part) {
  const double width = whole.x1 - whole.x0, height = whole.y1 - whole.y0;
  return {whole.x0 + part.x0 * width, whole.y0 + part.y0 * height, whole.x0 + part.x1 * width,
          whole.y0 + part.y1 * height};
}

constexpr double area_of(const Box& box) {
  return std::max(box.x1 - box.x0, 0.0) * std::max(box.y1 - box.y0, 0.0);
}

constexpr Box intersection(const Box& a, const Box& b) {
  return {std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)};
}

constexpr Box bounding_box(const Box& a, const Box& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// The share of `box` that lies inside `other`.
constexpr double share_inside(const Box& box, const Box& other) {
  return area_of(box) > 0 ? area_of(intersection(box, other)) / area_of(box) : 0;
}

/// Pixels from (left, top) up to, but not including, (right, bottom).
struct PixelBox {
  int left, top, right, bottom;

  /// Those that a box in source coordinates touches or comes within `margin` pixels of.
  static PixelBox of(const Box& box, const Viewport& viewport, double margin = 0) {
    const Point from = viewport.to_pixels({box.x0, box.y0});
    const Point to = viewport.to_pixels({box.x1, box.y1});
    const auto limited = [](double position, int extent) {
      return static_cast<int>(std::clamp<double>(position, 0, extent));
    };
    return {limited(from.x - margin, viewport.size.width),
            limited(from.y - margin, viewport.size.height),
            limited(std::ceil(to.x + margin), viewport.size.width),
            limited(std::ceil(to.y + margin), viewport.size.height)};
  }

  bool empty() const { return left >= right || top >= bottom; }
  bool operator==(const PixelBox&) const = default;
};

}  // namespace cutwater
