#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/portable.hpp"
#include "core/picture/geometry.hpp"

namespace cutwater {

/// A reference-counted handle to host or device memory.
using Buffer = std::shared_ptr<void>;

/// Rows of grids that cutwater allocates, which include all grids on a GPU, start on a multiple of
/// this many bytes and are padded to a multiple of this many elements. A kernel may read and write
/// that padding, whose content means nothing.
inline constexpr int row_alignment = 64;

/// A view of a two-dimensional array, small enough to hand to a kernel. It owns nothing.
template <class T>
struct Grid {
  T* data = nullptr;
  int stride = 0;  ///< In elements.
  int width = 0;
  int height = 0;

  constexpr Size size() const { return {width, height}; }
  constexpr T* row(int y) const { return data + static_cast<std::ptrdiff_t>(y) * stride; }
  constexpr T& at(int x, int y) const { return row(y)[x]; }

  /// The element at (x, y), with the border repeating the edge.
  constexpr T& clamped(int x, int y) const {
    return at(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
  }
};

/// A grid that keeps its memory alive. Copies share the elements.
template <class T>
struct OwnedGrid : Grid<T> {
  Buffer owner;
};

template <class T>
constexpr std::size_t grid_bytes(Size size) {
  return sizeof(T) * round_up(size.width, row_alignment) * size.height;
}

/// Lays a grid over a buffer of at least `grid_bytes<T>(size)`.
template <class T>
OwnedGrid<T> grid_over(Buffer buffer, Size size) {
  T* data = static_cast<T*>(buffer.get());
  return {{data, round_up(size.width, row_alignment), size.width, size.height}, std::move(buffer)};
}

using Plane = Grid<std::uint8_t>;
using OwnedPlane = OwnedGrid<std::uint8_t>;

}  // namespace cutwater
