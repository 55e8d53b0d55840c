#pragma once

#include <cstdint>

#include "core/base/portable.hpp"
#include "core/picture/picture.hpp"

namespace cutwater {

struct Rgb {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;

  bool operator==(const Rgb&) const = default;
};

/// Red, green and blue in 128ths of a level. Zero is mid-grey, which leaves weighted sums one
/// more bit of headroom.
struct FineRgb {
  static constexpr int fraction_bits = 7;
  /// White. Black is its negative.
  static constexpr int limit = (255 << fraction_bits) / 2;

  int at[3];
};

/// A colour's luma and its two chroma samples.
struct Yuv {
  std::uint8_t at[3];
};

/// Converts between a picture's samples and RGB, by its tags.
class ColorSpace {
 public:
  explicit ColorSpace(const Picture& picture);

  /// Saturates, as a player does.
  CUTWATER_PORTABLE FineRgb rgb(int y, int cb, int cr) const {
    const int grey = luma_gain_ * y + black_;
    cb -= neutral_chroma;
    cr -= neutral_chroma;
    return {{saturated(grey + cr_to_red_ * cr),
             saturated(grey + (cb_to_green_ * cb + cr_to_green_ * cr)),
             saturated(grey + cb_to_blue_ * cb)}};
  }

  CUTWATER_PORTABLE std::uint8_t luma(const FineRgb& pixel) const { return luma_(pixel); }
  /// The chroma of four pixels, from their sum.
  CUTWATER_PORTABLE std::uint8_t cb(const FineRgb& sum) const { return clamp(cb_(sum), 0, 255); }
  CUTWATER_PORTABLE std::uint8_t cr(const FineRgb& sum) const { return clamp(cr_(sum), 0, 255); }

  Yuv yuv(Rgb color) const;

 private:
  static constexpr int to_rgb_bits = 16;
  static constexpr int from_rgb_bits = 22;

  struct Projection {
    int red, green, blue, bias;

    CUTWATER_PORTABLE int operator()(const FineRgb& in) const {
      return (red * in.at[0] + green * in.at[1] + blue * in.at[2] + bias) >> from_rgb_bits;
    }
  };

  static CUTWATER_PORTABLE int saturated(int sum) {
    return clamp(sum >> (to_rgb_bits - FineRgb::fraction_bits), -FineRgb::limit, FineRgb::limit);
  }

  int luma_gain_, black_, cr_to_red_, cb_to_green_, cr_to_green_, cb_to_blue_;
  Projection luma_, cb_, cr_;
};

}  // namespace cutwater
