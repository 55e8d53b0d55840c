#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "stages/privacy/boxes.hpp"
#include "stages/privacy/cover.hpp"

/// Brings a mask's `ExtraCover` into the pixels of the picture that is being redacted.
namespace cutwater {

/// Maps the pixels along one axis to the cells of a coarse plane.
struct AxisMap {
  static constexpr int bits = 16;

  /// Both axes are given by the source coordinates of their ends.
  AxisMap(double from, double to, int pixels, double cells_from, double cells_to, int cells) {
    const double scale = (1 << bits) * cells / (cells_to - cells_from);
    step = static_cast<int>(std::lround((to - from) / pixels * scale));
    first = static_cast<int>(std::lround((from - cells_from) * scale)) + step / 2;
  }

  CUTWATER_PORTABLE int operator()(int pixel) const { return (first + pixel * step) >> bits; }

  int first, step;
};

/// Adds the faint changes to a mask, four pixels at a time.
struct AddFaint {
  Plane mask, faint, sum;
  AxisMap columns, rows;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int x = run * paint_run;
    Words<paint_run> words = load_words<paint_run>(mask, x, y);
    const std::uint8_t* cells = faint.row(clamp(rows(y), 0, faint.height - 1));
    CUTWATER_UNROLL
    for (int k = 0; k < paint_run / 4; ++k) {
      const int pixel = std::min(x + 4 * k + 2, mask.width - 1);
      words.at[k] |= cells[clamp(columns(pixel), 0, faint.width - 1)] * 0x01010101U;
    }
    store(sum, x, y, words);
  }
};

/// The frame's mask, with its faint changes if it has any.
template <class Context>
Plane mask_with_faint(const Frame& frame, Context& context) {
  const Mask& mask = frame.mask.value();
  if (!mask.extra) return mask.plane;
  const Plane faint = mask.extra->faint;
  const Box &box = frame.box, &faint_box = mask.extra->faint_box;
  const Plane sum = context.new_plane(mask.plane.size());
  context.for_each(
      tiles(sum.size(), paint_run),
      AddFaint{mask.plane, faint, sum,
               AxisMap(box.x0, box.x1, sum.width, faint_box.x0, faint_box.x1, faint.width),
               AxisMap(box.y0, box.y1, sum.height, faint_box.y0, faint_box.y1, faint.height)});
  return sum;
}

/// Sets the bits inside a few boxes.
struct DrawBoxes {
  static constexpr int capacity = 16;

  BitGrid bits;
  bool adds;  ///< Whether the bits that are already set stay set.
  PixelBox boxes[capacity];

  CUTWATER_PORTABLE void operator()(int word, int y) const {
    // A 64-bit shift needs no test for a whole word. CUDA 13.0 compiles `clamp(x, 0, n) == n`
    // wrongly for the H100.
    const auto below = [&](int x) {
      return static_cast<std::uint32_t>((1ULL << clamp(x - word * word_bits, 0, word_bits)) - 1);
    };
    std::uint32_t set = adds ? bits.at(word, y) : 0;
    for (const PixelBox& box : boxes) {
      if (y >= box.top && y < box.bottom) set |= below(box.right) & ~below(box.left);
    }
    bits.at(word, y) = set;
  }
};

/// The held places as a region in a back end's memory. A step owns it.
class HeldRegion {
 public:
  /// `grow` is a share of the picture's height.
  explicit HeldRegion(double grow) : grow_(grow) {}

  /// It is drawn anew only when the places change.
  template <class Context>
  InsideBits update(const Frame& frame, Context& context) {
    const auto& extra = frame.mask.value().extra;
    if (!extra || extra->held.empty()) return {};
    const Size size = frame.picture.size();
    std::vector<PixelBox> boxes;
    boxes.reserve(extra->held.size());
    for (const Box& place : extra->held) {
      boxes.push_back(PixelBox::of(place, frame.viewport(), grow_ * size.height));
    }
    if (bits_.size() != tiles(size, word_bits)) {
      bits_ = context.template new_state<std::uint32_t>(tiles(size, word_bits));
      drawn_.clear();
    }
    for (std::size_t i = 0; boxes != drawn_ && i < boxes.size(); i += DrawBoxes::capacity) {
      DrawBoxes op{.bits = bits_, .adds = i > 0};
      std::copy_n(&boxes[i], std::min<std::size_t>(DrawBoxes::capacity, boxes.size() - i),
                  op.boxes);
      context.for_each(bits_.size(), op);
    }
    drawn_ = std::move(boxes);
    return {bits_};
  }

 private:
  double grow_;
  OwnedGrid<std::uint32_t> bits_;
  std::vector<PixelBox> drawn_;
};

}  // namespace cutwater
