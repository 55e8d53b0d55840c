#pragma once

#include <cstddef>
#include <vector>

namespace cutwater {

/// The longest side of a picture that cutwater accepts or makes.
inline constexpr int max_picture_side = 8192;

struct Size {
  int width = 0;
  int height = 0;

  constexpr std::size_t area() const { return static_cast<std::size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

/// The size of the chroma planes of a 4:2:0 picture.
constexpr Size chroma_size(Size luma) { return {(luma.width + 1) / 2, (luma.height + 1) / 2}; }

struct Ratio {
  int numerator = 1;
  int denominator = 1;

  constexpr double value() const { return static_cast<double>(numerator) / denominator; }
  bool operator==(const Ratio&) const = default;
};

/// A position in source coordinates, which run from 0 to 1 across the camera's picture.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

/// A rectangle in source coordinates; by default the whole picture.
struct Box {
  double x0 = 0;
  double y0 = 0;
  double x1 = 1;
  double y1 = 1;

  bool operator==(const Box&) const = default;
};

using Polygon = std::vector<Point>;

/// Where a picture's pixels lie in the source picture, after any `scale` and `crop`.
struct Viewport {
  Size size;
  Box box;

  /// The position in pixels, where (0, 0) is the outer corner of the first one.
  constexpr Point to_pixels(Point source) const {
    return {(source.x - box.x0) / (box.x1 - box.x0) * size.width,
            (source.y - box.y0) / (box.y1 - box.y0) * size.height};
  }

  /// The source coordinates of the pixels from (x0, y0) up to, but not including, (x1, y1).
  constexpr Box to_source(int x0, int y0, int x1, int y1) const {
    const double width = box.x1 - box.x0;
    const double height = box.y1 - box.y0;
    return {box.x0 + width * x0 / size.width, box.y0 + height * y0 / size.height,
            box.x0 + width * x1 / size.width, box.y0 + height * y1 / size.height};
  }

  bool operator==(const Viewport&) const = default;
};

}  // namespace cutwater
