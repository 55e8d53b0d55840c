#include "core/picture/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "core/picture/buffer_pool.hpp"

namespace cutwater {
namespace {

/// Drops the rounding error that would let an edge on a pixel boundary touch the next pixel.
double snapped(double pixels) { return std::round(pixels * 4096) / 4096; }

/// In pixels.
struct Edge {
  Point top, bottom;
  int direction;

  double x_at(double y) const {
    return snapped(std::lerp(top.x, bottom.x, (y - top.y) / (bottom.y - top.y)));
  }
};

std::vector<Edge> edges_of(const Polygon& polygon, const Viewport& viewport) {
  const auto corner = [&](std::size_t index) {
    const Point pixels = viewport.to_pixels(polygon[index % polygon.size()]);
    return Point{snapped(pixels.x), snapped(pixels.y)};
  };
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point from = corner(i);
    const Point to = corner(i + 1);
    edges.push_back(from.y <= to.y ? Edge{from, to, 1} : Edge{to, from, -1});
  }
  return edges;
}

/// Sets the pixels of a row that overlap the open interval from `left` to `right`.
void fill_span(Plane plane, int y, double left, double right) {
  const auto column = [&](double x) {
    return static_cast<int>(std::clamp<double>(x, 0, plane.width));
  };
  std::fill(plane.row(y) + column(std::floor(left)), plane.row(y) + column(std::ceil(right)), 255);
}

/// Fills the pixels of the row whose centres are inside.
void fill_inside(Plane plane, int y, const std::vector<Edge>& edges) {
  const double middle = y + 0.5;
  std::vector<std::pair<double, int>> crossings;
  for (const Edge& edge : edges) {
    if (edge.top.y <= middle && middle < edge.bottom.y) {
      crossings.emplace_back(edge.x_at(middle), edge.direction);
    }
  }
  std::ranges::sort(crossings);
  int winding = 0;
  for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
    winding += crossings[i].second;
    if (winding == 0) continue;
    fill_span(plane, y, std::ceil(crossings[i].first - 0.5),
              std::ceil(crossings[i + 1].first - 0.5));
  }
}

/// Adds the pixels of the row that an edge passes through or near.
void fill_outline(Plane plane, int y, const std::vector<Edge>& edges, int margin) {
  const double top = y - margin;
  const double bottom = y + 1 + margin;
  for (const Edge& edge : edges) {
    if (edge.bottom.y <= top || edge.top.y >= bottom) continue;
    const double enters = edge.top.y >= top ? edge.top.x : edge.x_at(top);
    const double leaves = edge.bottom.y <= bottom ? edge.bottom.x : edge.x_at(bottom);
    fill_span(plane, y, std::min(enters, leaves) - margin, std::max(enters, leaves) + margin);
  }
}

/// With a margin, even of 0, the outline's pixels count too.
OwnedPlane draw(std::span<const Polygon> polygons, const Viewport& viewport,
                std::optional<int> margin) {
  const auto zeros = std::make_shared<std::uint8_t[]>(grid_bytes<std::uint8_t>(viewport.size));
  OwnedPlane plane = grid_over<std::uint8_t>(zeros, viewport.size);
  for (const Polygon& polygon : polygons) {
    const std::vector<Edge> edges = edges_of(polygon, viewport);
    for (int y = 0; y < plane.height; ++y) {
      fill_inside(plane, y, edges);
      if (margin) fill_outline(plane, y, edges, *margin);
    }
  }
  return plane;
}

}  // namespace

Polygon whole_picture() { return {{0, 0}, {1, 0}, {1, 1}, {0, 1}}; }

OwnedPlane rasterize(std::span<const Polygon> polygons, const Viewport& viewport, int margin) {
  return draw(polygons, viewport, margin);
}

OwnedPlane rasterize_centres(std::span<const Polygon> polygons, const Viewport& viewport) {
  return draw(polygons, viewport, std::nullopt);
}

}  // namespace cutwater
