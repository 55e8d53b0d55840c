#pragma once

#include "core/picture/color_space.hpp"
#include "core/picture/picture.hpp"
#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::output {

/// What every reader takes a JPEG's samples for.
inline constexpr ColorTags jpeg_color{.full_range = true, .matrix = ColorTags::bt601};

struct JpegPlan {
  int shrink = 1;  ///< Each pixel is the mean of this many in each direction.
  Size size;

  /// Unwritten planes for the conversion of `source`.
  Picture blank_for(const Picture& source, BufferPool& pool) const;
};

JpegPlan plan_jpeg(Size source, const JpegOptions& options);

/// Shrinks a picture and changes its range and matrix to the target's, on the CPU or in a kernel.
class JpegConversion {
 public:
  JpegConversion(const Picture& source, const Picture& target, int shrink)
      : from_(source.planes()),
        to_(target.planes()),
        source_(source),
        target_(target),
        shrink_(shrink) {}

  /// The positions to call it for: one for each 2x2 pixels.
  constexpr Size blocks() const { return to_.cb.size(); }

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int cb = mean(from_.cb, x, y);
    const int cr = mean(from_.cr, x, y);
    FineRgb sum{};
    for (int corner = 0; corner < 4; ++corner) {
      const int column = clamp(2 * x + corner % 2, 0, to_.y.width - 1);
      const int row = clamp(2 * y + corner / 2, 0, to_.y.height - 1);
      const FineRgb pixel = source_.rgb(mean(from_.y, column, row), cb, cr);
      to_.y.at(column, row) = target_.luma(pixel);
      for (int channel = 0; channel < 3; ++channel) sum.at[channel] += pixel.at[channel];
    }
    to_.cb.at(x, y) = target_.cb(sum);
    to_.cr.at(x, y) = target_.cr(sum);
  }

 private:
  CUTWATER_PORTABLE int mean(const Plane& plane, int x, int y) const {
    if (shrink_ == 1) return plane.at(x, y);
    int sum = 0;
    for (int dy = 0; dy < shrink_; ++dy) {
      for (int dx = 0; dx < shrink_; ++dx) sum += plane.clamped(x * shrink_ + dx, y * shrink_ + dy);
    }
    return (sum + shrink_ * shrink_ / 2) / (shrink_ * shrink_);
  }

  Planes from_;
  Planes to_;
  ColorSpace source_;
  ColorSpace target_;
  int shrink_;
};

}  // namespace cutwater::output
