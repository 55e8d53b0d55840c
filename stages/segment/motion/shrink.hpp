#pragma once

#include "stages/segment/motion/state.hpp"

/// Brings pictures and masks down to cells.
namespace cutwater::motion {

/// Averages a picture over cells of 2^`Shift` pixels a side.
template <int Shift>
struct Shrink {
  Planes picture;
  int black;
  PackedGrid<CellColor> now;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    const auto chroma = [&](const Plane& plane) -> int {
      if constexpr (Shift == 0) {
        return plane.at(x / 2, y / 2);
      } else {
        return mean<Shift - 1>(plane, x, y);
      }
    };
    now.set(
        x, y,
        {larger(mean<Shift>(picture.y, x, y) - black, 0), chroma(picture.cb), chroma(picture.cr)});
  }

  template <int S, class Column>
  CUTWATER_PORTABLE static int mean(const Plane& plane, Column cell_x, int cell_y) {
    constexpr int side = 1 << S;
    constexpr bool inner = std::is_same_v<Column, InnerColumn>;
    const int x = cell_x * side;
    int sum = side * side / 2;
    for (int row = 0; row < side; ++row) {
      const int y = smaller(cell_y * side + row, plane.height - 1);
      if constexpr (!inner && side >= 4) {
        if (x + side <= plane.width) {
          for (const int sample : load<side>(plane, x, y).at) sum += sample;
          continue;
        }
      }
      for (int i = 0; i < side; ++i) {
        sum += plane.at(inner ? x + i : smaller(x + i, plane.width - 1), y);
      }
    }
    return sum >> (2 * S);
  }
};

/// Gives each cell the mask's label at its centre: 1 for foreground.
template <int Shift>
struct SampleMask {
  Plane mask;
  Grid<int> foreground;

  template <class Column>
  CUTWATER_PORTABLE void operator()(Column x, int y) const {
    constexpr int side = 1 << Shift;
    const int column = x * side + side / 2;
    constexpr bool inner = std::is_same_v<Column, InnerColumn>;
    foreground.at(x, y) = mask.at(inner ? column : smaller(column, mask.width - 1),
                                  smaller(y * side + side / 2, mask.height - 1)) &
                          1;
  }
};

}  // namespace cutwater::motion
