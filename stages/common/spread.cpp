#include "stages/common/spread.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/portable.hpp"

namespace cutwater {

int resampled_spread(int spread, const Viewport& from, const Viewport& to) {
  const Point first = from.to_pixels({to.box.x0, to.box.y0});
  const Point last = from.to_pixels({to.box.x1, to.box.y1});
  const auto pixels = [](double length) { return std::max<int>(std::lround(length), 1); };
  const Size kept{pixels(last.x - first.x), pixels(last.y - first.y)};
  if (kept == to.size) return spread;

  // Chroma spreads furthest. On either side of the resampling, a pixel shares its sample with one
  // more. Interpolation reaches half a sample further. An odd side shifts chroma by up to a pixel.
  const auto along = [&](int before, int after) {
    const int reach = spread + 1 + (after > before ? 1 : 0) + before % 2;
    return divide_up(reach * after, before) + 2 + after % 2;
  };
  return std::min(std::max(along(kept.width, to.size.width), along(kept.height, to.size.height)),
                  max_picture_side);
}

}  // namespace cutwater
