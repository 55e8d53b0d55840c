#pragma once

#include <utility>
#include <vector>

#include "core/base/hash.hpp"
#include "core/picture/polygon.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// Rasterised polygons in a back end's memory. A step owns it.
class PolygonPlane {
 public:
  explicit PolygonPlane(std::vector<Polygon> polygons) : polygons_(std::move(polygons)) {}

  /// The polygons, widened by `margin` pixels. They are drawn anew only when the arguments change.
  /// Without polygons, the plane's `data` is null.
  Plane at(const Viewport& viewport, int margin, StepContext& context) {
    if (!polygons_.empty() && (viewport != viewport_ || margin != margin_)) {
      plane_ = context.upload(rasterize(polygons_, viewport, margin));
      viewport_ = viewport;
      margin_ = margin;
    }
    return plane_;
  }

  /// What `at` returned last.
  Plane last() const { return plane_; }

  /// Of the polygons and the last margin. It is the same in every run.
  std::uint64_t hash() const {
    std::uint64_t hash = margin_;
    for (const Polygon& polygon : polygons_) {
      hash = 31 * hash + stable_hash({reinterpret_cast<const char*>(polygon.data()),
                                      polygon.size() * sizeof(Point)});
    }
    return hash;
  }

 private:
  std::vector<Polygon> polygons_;
  Viewport viewport_;
  int margin_ = 0;
  OwnedPlane plane_;
};

}  // namespace cutwater
