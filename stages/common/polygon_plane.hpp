#pragma once

#include <utility>
#include <vector>

#include "core/picture/polygon.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// Rasterised polygons in a back end's memory. A step owns it.
class PolygonPlane {
 public:
  explicit PolygonPlane(std::vector<Polygon> polygons, int margin = 0)
      : polygons_(std::move(polygons)), margin_(margin) {}

  /// Drawn anew only when the viewport changes. Without polygons, the plane's `data` is null.
  Plane at(const Viewport& viewport, StepContext& context) {
    if (!polygons_.empty() && viewport != viewport_) {
      plane_ = context.upload(rasterize(polygons_, viewport, margin_));
      viewport_ = viewport;
    }
    return plane_;
  }

 private:
  std::vector<Polygon> polygons_;
  int margin_;
  Viewport viewport_;
  OwnedPlane plane_;
};

}  // namespace cutwater
