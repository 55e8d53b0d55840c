#pragma once

#include <cstdint>
#include <span>

#include "core/picture/grid.hpp"

namespace cutwater {

/// The outline of the whole source picture.
Polygon whole_picture();

/// A host plane that is 255 in every pixel that a polygon covers any part of, or comes within
/// `margin` pixels of, and 0 elsewhere. Where an outline winds round a place twice, it is inside.
OwnedPlane rasterize(std::span<const Polygon> polygons, const Viewport& viewport, int margin = 0);

/// The same, but 255 only in the pixels whose centre is inside.
OwnedPlane rasterize_centres(std::span<const Polygon> polygons, const Viewport& viewport);

}  // namespace cutwater
