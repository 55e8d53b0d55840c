#pragma once

#include <string>

#include "tests/stages/pictures.hpp"

/// A mask that a test can foresee, for the stages that need one.
namespace cutwater::test {

/// The stages `rest`, after one that marks the luma from `level` up as foreground.
inline std::string after_level(int level, const std::string& rest) {
  return "[graphcut: {model: threshold, smoothness: 0, level: " + std::to_string(level) + "}, " +
         rest + "]";
}

inline OwnedPlane level_mask(const Picture& picture, int level) {
  return paint(picture.size(), [&](int x, int y) { return picture.y.at(x, y) >= level ? 255 : 0; });
}

/// Grey 50, but for grey 200 from (x0, y0) up to (x1, y1).
inline Picture bright_box(Size size, int x0, int y0, int x1, int y1) {
  return grey_picture(
      paint(size, [&](int x, int y) { return x >= x0 && x < x1 && y >= y0 && y < y1 ? 200 : 50; }));
}

}  // namespace cutwater::test
