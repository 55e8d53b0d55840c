#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "stages/privacy/boxes.hpp"
#include "stages/privacy/cover.hpp"

/// Brings a mask's `ExtraCover` into the pixels of the picture that is being redacted.
namespace cutwater {

/// Stretches each row of a coarse plane to the picture's width, four pixels at a time.
struct StretchRows {
  Plane coarse, stretched;
  AxisMap columns;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int x = run * paint_run;
    Words<paint_run> words;
    CUTWATER_UNROLL
    for (int k = 0; k < paint_run / 4; ++k) {
      const int pixel = std::min(x + 4 * k + 2, stretched.width - 1);
      words.at[k] = coarse.at(clamp(columns(pixel), 0, coarse.width - 1), y) * 0x01010101U;
    }
    store(stretched, x, y, words);
  }
};

/// The frame's mask, with its faint changes if it has any.
template <class Context>
Marks mask_with_faint(const Frame& frame, Context& context) {
  const Mask& mask = frame.mask.value();
  if (!mask.extra) return {mask.plane};
  const Plane faint = mask.extra->faint;
  const Box &box = frame.box, &faint_box = mask.extra->faint_box;
  const auto [width, height] = mask.plane.size();
  const Plane stretched = context.new_plane({width, faint.height});
  context.for_each(tiles(stretched.size(), paint_run),
                   StretchRows{faint, stretched,
                               AxisMap::between(box.x0, box.x1, width, faint_box.x0, faint_box.x1,
                                                faint.width)});
  return {mask.plane, stretched,
          AxisMap::between(box.y0, box.y1, height, faint_box.y0, faint_box.y1, faint.height)};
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
