#pragma once

#include "core/picture.hpp"
#include "output/jpeg_encoder.hpp"

namespace cutwater::output {

/// What every reader takes a JPEG's samples for.
inline constexpr ColorTags jpeg_color{.full_range = true, .matrix = ColorTags::bt601};

struct JpegPlan {
  int shrink = 1;  ///< Each pixel is the mean of this many in each direction.
  Size size;
};

JpegPlan plan_jpeg(Size source, const JpegOptions& options);

/// Shrinks a picture and turns its samples into JPEG's, on the CPU or in a kernel. Call it for each
/// position of the target's chroma.
struct JpegConversion {
  static constexpr int fraction_bits = 14;

  /// What a sample gains from each chroma, in fixed point.
  struct Weights {
    int cb = 0;
    int cr = 0;
  };

  JpegConversion(const Picture& source, const Picture& target, int shrink_by);

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int cb = mean(from.cb, x, y) - neutral_chroma;
    const int cr = mean(from.cr, x, y) - neutral_chroma;
    constexpr int grey = neutral_chroma << fraction_bits;
    to.cb.at(x, y) = to_sample(grey + into_cb.cb * cb + into_cb.cr * cr);
    to.cr.at(x, y) = to_sample(grey + into_cr.cb * cb + into_cr.cr * cr);

    const int tint = into_luma.cb * cb + into_luma.cr * cr;
    for (int row = 2 * y; row < 2 * y + 2 && row < to.y.height; ++row) {
      for (int column = 2 * x; column < 2 * x + 2 && column < to.y.width; ++column) {
        to.y.at(column, row) = to_sample(luma_gain * (mean(from.y, column, row) - black) + tint);
      }
    }
  }

  CUTWATER_PORTABLE int mean(const Plane& plane, int x, int y) const {
    if (shrink == 1) return plane.at(x, y);
    int sum = 0;
    for (int dy = 0; dy < shrink; ++dy) {
      for (int dx = 0; dx < shrink; ++dx) sum += plane.clamped(x * shrink + dx, y * shrink + dy);
    }
    return (sum + shrink * shrink / 2) / (shrink * shrink);
  }

  static CUTWATER_PORTABLE std::uint8_t to_sample(int fixed) {
    return clamp((fixed + (1 << (fraction_bits - 1))) >> fraction_bits, 0, 255);
  }

  Planes from;
  Planes to;
  int shrink = 1;
  int black = 0;
  int luma_gain = 0;
  Weights into_luma;
  Weights into_cb;
  Weights into_cr;
};

}  // namespace cutwater::output
