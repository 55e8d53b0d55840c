#include "output/encode/jpeg_conversion.hpp"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libavutil/csp.h>
}

namespace cutwater::output {
namespace {

/// The shares of red and blue in luma.
struct LumaShares {
  double red;
  double blue;

  double green() const { return 1 - red - blue; }
};

LumaShares shares_of(int matrix) {
  const AVLumaCoefficients* known =
      av_csp_luma_coeffs_from_avcsp(static_cast<AVColorSpace>(matrix));
  if (known == nullptr) known = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_SMPTE170M);
  return {av_q2d(known->cr), av_q2d(known->cb)};
}

struct Ycc {
  double y, cb, cr;
};

/// JPEG's values for the colour that has no luma and this chroma under the `source` matrix.
Ycc through_rgb(double cb, double cr, LumaShares source) {
  const double red = 2 * (1 - source.red) * cr;
  const double blue = 2 * (1 - source.blue) * cb;
  const double green = -(source.red * red + source.blue * blue) / source.green();
  const LumaShares jpeg = shares_of(jpeg_color.matrix);
  const double y = jpeg.red * red + jpeg.green() * green + jpeg.blue * blue;
  return {y, (blue - y) / (2 * (1 - jpeg.blue)), (red - y) / (2 * (1 - jpeg.red))};
}

int fixed(double value) {
  return static_cast<int>(std::lround(std::ldexp(value, JpegConversion::fraction_bits)));
}

}  // namespace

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

JpegConversion::JpegConversion(const Picture& source, const Picture& target, int shrink_by)
    : from(source.planes()), to(target.planes()), shrink(shrink_by) {
  const bool full = source.color.full_range;
  black = full ? 0 : 16;
  luma_gain = fixed(full ? 1 : 255.0 / 219);

  const double chroma_gain = full ? 1 : 255.0 / 224;
  const LumaShares shares = shares_of(source.color.matrix_at(source.size().height));
  const Ycc per_cb = through_rgb(chroma_gain, 0, shares);
  const Ycc per_cr = through_rgb(0, chroma_gain, shares);
  into_luma = {fixed(per_cb.y), fixed(per_cr.y)};
  into_cb = {fixed(per_cb.cb), fixed(per_cr.cb)};
  into_cr = {fixed(per_cb.cr), fixed(per_cr.cr)};
}

}  // namespace cutwater::output
