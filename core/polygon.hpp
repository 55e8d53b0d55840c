#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/grid.hpp"
#include "core/step.hpp"

namespace cutwater {

/// The outline of the whole source picture.
Polygon whole_picture();

/// A host plane that is 255 in every pixel that a polygon covers any part of, or comes within
/// `margin` pixels of, and 0 elsewhere. Where an outline winds round a place twice, it is inside.
OwnedPlane rasterize(std::span<const Polygon> polygons, const Viewport& viewport, int margin = 0);

/// The same, but 255 only in the pixels whose centre is inside.
OwnedPlane rasterize_centres(std::span<const Polygon> polygons, const Viewport& viewport);

/// Rasterised polygons in a back end's memory. A step owns it.
class PolygonPlane {
 public:
  explicit PolygonPlane(std::vector<Polygon> polygons, int margin = 0)
      : polygons_(std::move(polygons)), margin_(margin) {}

  /// Drawn anew only when the viewport changes. Without polygons, the plane's `data` is null.
  Plane at(const Viewport& viewport, StepContext& context);

 private:
  std::vector<Polygon> polygons_;
  int margin_;
  Viewport viewport_;
  OwnedPlane plane_;
};

}  // namespace cutwater
