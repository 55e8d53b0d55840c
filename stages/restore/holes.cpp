#include "stages/restore/holes.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/picture/polygon.hpp"

namespace cutwater {
namespace {

template <class T>
OwnedGrid<T> zeroed_grid(Size size) {
  return grid_over<T>(std::make_shared<T[]>(grid_bytes<T>(size) / sizeof(T)), size);
}

OwnedPlane chroma_of(Plane marked) {
  OwnedPlane chroma = zeroed_grid<std::uint8_t>(chroma_size(marked.size()));
  for (int y = 0; y < marked.height; ++y) {
    for (int x = 0; x < marked.width; ++x) chroma.at(x / 2, y / 2) |= marked.at(x, y);
  }
  return chroma;
}

/// The rows and columns that cross something marked.
struct Crossings {
  explicit Crossings(Plane marked) {
    std::vector<std::uint8_t> crossed(marked.width);
    for (int y = 0; y < marked.height; ++y) {
      const std::uint8_t* row = marked.row(y);
      const auto unmarked = std::count(row, row + marked.width, 0);
      if (unmarked > 0) all_marked = false;
      if (unmarked == marked.width) continue;
      rows.push_back(y);
      for (int x = 0; x < marked.width; ++x) crossed[x] |= row[x];
    }
    for (int x = 0; x < marked.width; ++x) {
      if (crossed[x] != 0) columns.push_back(x);
    }
  }

  std::vector<std::int16_t> columns, rows;
  bool all_marked = true;
};

void connect(GridPosition& site, solver::Network::Node& node, Plane inside, Plane hidden) {
  const auto link = [&](int dx, int dy, int side) {
    const int x = site.x + dx;
    const int y = site.y + dy;
    if (x < 0 || x >= inside.width || y < 0 || y >= inside.height) return 0.0F;
    if (inside.at(x, y) != 0) return 1.0F;
    node.ground += 1;
    if (hidden.at(x, y) == 0) site.known |= side;
    return 0.0F;
  };
  link(-1, 0, GridPosition::west);
  link(0, -1, GridPosition::north);
  node.east = link(1, 0, GridPosition::east);
  node.south = link(0, 1, GridPosition::south);
}

Holes holes_of(Plane inside, Plane hidden) {
  const auto [columns, rows, all_hole] = Crossings(inside);
  const Size size{round_up(columns.size(), 4), round_up(rows.size(), 2)};
  Holes holes{zeroed_grid<GridPosition>(size), solver::Network(size)};
  for (int j = 0; j < std::ssize(rows); ++j) {
    for (int i = 0; i < std::ssize(columns); ++i) {
      if (inside.at(columns[i], rows[j]) == 0) continue;
      GridPosition& site = holes.sites.at(i, j) = {.x = columns[i], .y = rows[j], .in_hole = true};
      solver::Network::Node& node = holes.network.at(i, j);
      if (all_hole) node.ground = 1;  // With no border any constant would do; this picks grey.
      connect(site, node, inside, hidden);
    }
  }
  return holes;
}

}  // namespace

PictureHoles find_holes(const Inpaint& inpaint, const Viewport& viewport, int spread) {
  const OwnedPlane inside = rasterize_centres(inpaint.polygons, viewport);
  const OwnedPlane hidden = rasterize(inpaint.hidden, viewport, spread);
  return {holes_of(inside, hidden), holes_of(chroma_of(inside), chroma_of(hidden))};
}

}  // namespace cutwater
