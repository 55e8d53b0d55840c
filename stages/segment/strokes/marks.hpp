#pragma once

#include "stages/segment/costs.hpp"
#include "stages/segment/strokes/image.hpp"

/// Where the strokes are in the first frame, and which parts of a mask are connected to them.
namespace cutwater::strokes {

/// A picture's pixel, with its chroma repeated.
CUTWATER_PORTABLE StrokePixel pixel_of(const Planes& picture, int x, int y) {
  return {picture.y.at(x, y), picture.cb.at(x / 2, y / 2), picture.cr.at(x / 2, y / 2),
          Stroke::none};
}

/// Whether two colours are the same but for noise and compression.
constexpr bool alike(StrokePixel a, StrokePixel b) { return distance(a, b) <= 32; }

/// Whether the picture has this colour at (x, y) or next to it, as a resized copy may put it.
CUTWATER_PORTABLE bool shows(const Planes& picture, int x, int y, StrokePixel color) {
  for (int row = larger(y - 2, 0); row <= smaller(y + 2, picture.y.height - 1); ++row) {
    for (int column = larger(x - 2, 0); column <= smaller(x + 2, picture.y.width - 1); ++column) {
      if (alike(color, pixel_of(picture, column, row))) return true;
    }
  }
  return false;
}

/// For each kind of `Stroke`, how many of the image's pixels look like the picture, and how many
/// do not.
struct MatchCounts {
  int same[3], different[3];

  /// Whether the image is a painted copy of the picture. If so, any of this colour that the picture
  /// has too is not a stroke.
  constexpr bool is_painted_copy(Stroke stroke) const {
    return same[0] > different[0] && different[static_cast<int>(stroke)] > 0;
  }
};

/// A call counts one row.
struct CountMatches {
  Planes picture;
  Grid<StrokePixel> image;
  Plane ignored;
  MatchCounts* matches;

  CUTWATER_PORTABLE void operator()(int y, int /*unused*/) const {
    MatchCounts row{};
    for (int x = 0; x < image.width; ++x) {
      if (ignored.data != nullptr && ignored.at(x, y) != 0) continue;
      const StrokePixel pixel = image.at(x, y);
      const bool same = pixel.stroke == Stroke::none ? alike(pixel, pixel_of(picture, x, y))
                                                     : shows(picture, x, y, pixel);
      ++(same ? row.same : row.different)[static_cast<int>(pixel.stroke)];
    }
    for (int kind = 0; kind < 3; ++kind) {
      accumulate(matches->same[kind], row.same[kind]);
      accumulate(matches->different[kind], row.different[kind]);
    }
  }
};

/// Turns the strokes image into the first frame's own colours, with the true strokes on them.
struct KeepPainted {
  Planes picture;
  Plane ignored;
  const MatchCounts* matches;
  Grid<StrokePixel> image;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const StrokePixel drawn = image.at(x, y);
    StrokePixel pixel = pixel_of(picture, x, y);
    if (drawn.stroke != Stroke::none && (ignored.data == nullptr || ignored.at(x, y) == 0) &&
        !(matches->is_painted_copy(drawn.stroke) && shows(picture, x, y, drawn))) {
      pixel.stroke = drawn.stroke;
    }
    image.at(x, y) = pixel;
  }
};

/// Starts a flood at the object's strokes.
struct SeedFlood {
  Grid<StrokePixel> first;
  Plane reached;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    reached.at(x, y) = first.at(x, y).stroke == Stroke::object ? 1 : 0;
  }
};

/// Floods the mask both ways along one row or column.
struct FloodLine {
  Plane mask, reached;
  int sweep;   ///< Even sweeps take rows and odd ones columns.
  int* gains;  ///< Pixels gained in each sweep, all 0 at first.

  CUTWATER_PORTABLE void operator()(int line, int /*unused*/) const {
    if (sweep >= 2 && gains[sweep - 1] == 0) return;
    const bool rows = sweep % 2 == 0;
    const int length = rows ? mask.width : mask.height;
    int gained = 0;
    bool filling = false;
    for (int step = 0; step < 2 * length; ++step) {
      const int along = step < length ? step : 2 * length - 1 - step;
      const int x = rows ? along : line;
      const int y = rows ? line : along;
      const bool filled = reached.at(x, y) != 0;
      filling = mask.at(x, y) != 0 && (filling || filled);
      if (filling && !filled) {
        reached.at(x, y) = 1;
        ++gained;
      }
    }
    accumulate(gains[sweep], gained);
  }
};

/// Makes background strokes of the foreground that the flood has not reached.
struct DropUnconnected {
  Plane mask, reached;
  Grid<StrokePixel> first;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (mask.at(x, y) != 0 && reached.at(x, y) == 0) first.at(x, y).stroke = Stroke::background;
  }
};

}  // namespace cutwater::strokes
