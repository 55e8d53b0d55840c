#include "output/encode/jpeg/jpeg_conversion.hpp"

#include <algorithm>

namespace cutwater::output {

Picture JpegPlan::blank_for(const Picture& source, BufferPool& pool) const {
  Picture target = source.blank_like(pool, size);
  target.color = jpeg_color;
  return target;
}

JpegPlan plan_jpeg(Size source, const JpegOptions& options) {
  constexpr int smallest_limit = 8;  // Keeps a pixel's sum within an int.
  const int shrink =
      divide_up(std::max(source.width, source.height), std::max(options.max_side, smallest_limit));
  const auto side = [&](int length) {
    const int shrunk = std::max(length / shrink, 1);
    return shrunk < options.side_multiple ? shrunk : shrunk - shrunk % options.side_multiple;
  };
  return {shrink, {side(source.width), side(source.height)}};
}

}  // namespace cutwater::output
