#include "core/picture/color_space.hpp"

#include <cmath>

namespace cutwater {
namespace {

/// The shares of red and blue in luma.
struct LumaShares {
  double red, blue;
};

/// From ITU-T H.273's table of matrix coefficients.
LumaShares luma_shares(std::uint8_t matrix) {
  constexpr std::uint8_t fcc = 4;
  constexpr std::uint8_t smpte240 = 7;
  constexpr std::uint8_t bt2020 = 9;
  constexpr std::uint8_t bt2020_constant_luminance = 10;
  switch (matrix) {
    case ColorTags::bt709:
      return {0.2126, 0.0722};
    case fcc:
      return {0.30, 0.11};
    case smpte240:
      return {0.212, 0.087};
    case bt2020:
    case bt2020_constant_luminance:
      return {0.2627, 0.0593};
    default:
      return {0.299, 0.114};
  }
}

int fixed(double value, int bits) { return static_cast<int>(std::lround(std::ldexp(value, bits))); }

}  // namespace

ColorSpace::ColorSpace(const Picture& picture) {
  const auto [red, blue] = luma_shares(picture.color.matrix_at(picture.size().height));
  const double green = 1 - red - blue;
  const bool full = picture.color.full_range;
  const double black = full ? 0 : 16;
  const double luma_scale = full ? 1 : 219.0 / 255;
  const double chroma_scale = full ? 1 : 224.0 / 255;
  const double cb_to_blue = 2 * (1 - blue) / chroma_scale;
  const double cr_to_red = 2 * (1 - red) / chroma_scale;

  luma_gain_ = fixed(1 / luma_scale, to_rgb_bits);
  const double half_step = std::ldexp(0.5, -FineRgb::fraction_bits);
  black_ = fixed(-black / luma_scale - 127.5 + half_step, to_rgb_bits);
  cr_to_red_ = fixed(cr_to_red, to_rgb_bits);
  cb_to_green_ = fixed(-cb_to_blue * blue / green, to_rgb_bits);
  cr_to_green_ = fixed(-cr_to_red * red / green, to_rgb_bits);
  cb_to_blue_ = fixed(cb_to_blue, to_rgb_bits);

  // Green takes what rounding leaves of the total, so that grey stays grey.
  const auto projection = [](double of_red, double of_blue, double total, double at_mid_grey,
                             int bits) -> Projection {
    const int red_weight = fixed(of_red, bits);
    const int blue_weight = fixed(of_blue, bits);
    return {red_weight, fixed(total, bits) - red_weight - blue_weight, blue_weight,
            fixed(at_mid_grey + 0.5, from_rgb_bits)};
  };
  const int one_pixel = from_rgb_bits - FineRgb::fraction_bits;
  const int four_pixels = one_pixel - 2;
  luma_ = projection(red * luma_scale, blue * luma_scale, luma_scale, black + 127.5 * luma_scale,
                     one_pixel);
  cb_ = projection(-red / cb_to_blue, (1 - blue) / cb_to_blue, 0, neutral_chroma, four_pixels);
  cr_ = projection((1 - red) / cr_to_red, -blue / cr_to_red, 0, neutral_chroma, four_pixels);
}

Yuv ColorSpace::yuv(Rgb color) const {
  const auto fine = [](int level) { return (level << FineRgb::fraction_bits) - FineRgb::limit; };
  const FineRgb pixel{{fine(color.r), fine(color.g), fine(color.b)}};
  const FineRgb sum{{4 * pixel.at[0], 4 * pixel.at[1], 4 * pixel.at[2]}};
  return {{luma(pixel), cb(sum), cr(sum)}};
}

}  // namespace cutwater
