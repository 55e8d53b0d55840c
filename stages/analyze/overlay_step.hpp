#pragma once

#include <algorithm>

#include "stages/analyze/box_outlines.hpp"
#include "stages/analyze/overlay.hpp"
#include "stages/common/repaint.hpp"

namespace cutwater {

/// The region of the foreground pixels that have background `thickness` pixels away, along their
/// row or column.
struct Outline {
  Plane mask;
  int thickness;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    const std::uint32_t own = bits(x, y);
    if (own == 0) return 0;
    const std::uint32_t left =
        (bits(x - paint_run, y) | own << paint_run) >> (paint_run - thickness);
    const std::uint32_t right = (own | bits(x + paint_run, y) << paint_run) >> thickness;
    return own & ~(left & right & bits(x, y - thickness) & bits(x, y + thickness));
  }

  CUTWATER_PORTABLE std::uint32_t bits(int x, int y) const {
    return as_bits(as_words(load_clamped<paint_run>(mask, x, y)));
  }
};

/// The paint that goes halfway to a colour.
struct Tint {
  Yuv color;

  template <int N>
  CUTWATER_PORTABLE Words<N> operator()(int plane, int /*x*/, int /*y*/, Words<N> samples) const {
    const std::uint32_t tint = color.at[plane] * 0x01010101U;
    // Four means at once, with halves up.
    for (std::uint32_t& word : samples.at)
      word = (word | tint) - ((word ^ tint) >> 1 & 0x7f7f7f7fU);
    return samples;
  }
};

template <class Context>
class OverlayStep final : public BasicStep<Context> {
 public:
  explicit OverlayStep(const Overlay& overlay) : overlay_(overlay) {}

  void run(Frame& frame, Context& context) override {
    const Plane mask = frame.mask.value().plane;
    const Yuv color = ColorSpace(frame.picture).yuv(overlay_.color);
    const int thickness = std::max(mask.height / lines_per_thickness, 1);
    if (overlay_.style == Overlay::Style::tint) {
      frame.picture = repainted(context, frame.picture, Inside{mask}, Tint{color});
    } else if (overlay_.style == Overlay::Style::boxes) {
      auto* boxes = context.template scratch<ComponentTable>();
      context.for_each({ComponentTable::capacity, 1},
                       MapBoxes::of(frame.mask->components.value(), frame.viewport(), boxes));
      frame.picture =
          repainted(context, frame.picture, BoxOutlines{boxes, thickness}, Solid{color});
    } else {
      frame.picture = repainted(context, frame.picture, Outline{mask, thickness}, Solid{color});
    }
  }

 private:
  static constexpr int lines_per_thickness = 540;
  static_assert(max_picture_side / lines_per_thickness <= paint_run);

  Overlay overlay_;
};

}  // namespace cutwater
