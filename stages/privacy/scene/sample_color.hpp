#pragma once

#include <cstdint>
#include <cstdlib>

#include "core/base/portable.hpp"

namespace cutwater {

/// Luma counts from black, and chroma from grey.
struct SampleColor {
  std::uint8_t luma;
  std::int8_t cb, cr;

  static constexpr SampleColor of(int luma, int cb, int cr) {
    return {static_cast<std::uint8_t>(clamp(luma, 0, 255)),
            static_cast<std::int8_t>(clamp(cb, -128, 127)),
            static_cast<std::int8_t>(clamp(cr, -128, 127))};
  }
};

CUTWATER_PORTABLE int chroma_distance(SampleColor a, SampleColor b) {
  return std::abs(a.cb - b.cb) + std::abs(a.cr - b.cr);
}

/// Whether they differ by more than noise.
CUTWATER_PORTABLE bool differs(int luma, int usual) {
  return std::abs(luma - usual) > 3 + usual / 12;
}

CUTWATER_PORTABLE bool differs(SampleColor color, SampleColor usual) {
  return differs(color.luma, usual.luma) ||
         chroma_distance(color, usual) > 6 + chroma_distance(usual, {}) / 12;
}

/// Whether they differ by more than a drift of the light.
CUTWATER_PORTABLE bool differs_much(int luma, int usual) {
  return std::abs(luma - usual) > 12 + usual / 8;
}

CUTWATER_PORTABLE bool differs_much(SampleColor color, SampleColor usual) {
  return differs_much(color.luma, usual.luma) ||
         chroma_distance(color, usual) > 16 + chroma_distance(usual, {}) / 8;
}

/// The change of light that best explains how some colours have changed. It scales luma. It scales
/// and shifts chroma, as a coloured lamp or a switch to infrared does.
class Relighting {
 public:
  void add(SampleColor before, SampleColor after);
  double gain() const { return after_.luma / before_.luma; }
  /// What `before` should look like. Infrared says nothing of colour, so after a switch from that,
  /// it is the chroma that is `seen`.
  SampleColor expected(SampleColor before, SampleColor seen) const;

 private:
  struct Sums {
    double luma = 1, cb = 0, cr = 0, chroma_squares = 0;

    void add(SampleColor color);
    double chroma_variance(double count) const;
  };

  Sums before_, after_;
  double count_ = 1, chroma_products_ = 0;
};

}  // namespace cutwater
