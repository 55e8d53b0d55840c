#pragma once

#include <bit>
#include <cstdint>

#if defined(__SSE2__) && !defined(__CUDACC__)
#define CUTWATER_SSE2
#include <emmintrin.h>
#endif

#include "core/picture/color_space.hpp"
#include "core/picture/samples.hpp"
#include "stages/step.hpp"

/// Painting over some of a picture's pixels: what `overlay`, `cutout` and `redact` share.
///
/// A region is called with the position of 16 pixels of a row, and returns a bit for each, set for
/// those to paint. A paint is called with a plane's index, a position in that plane and the
/// samples there, and returns their replacements.
namespace cutwater {

inline constexpr int paint_run = 16;
inline constexpr std::uint32_t whole_run = 0xffff;

/// The bits of the run from `x` on that lie within `width`.
CUTWATER_PORTABLE std::uint32_t bits_within(int x, int width) {
  return whole_run >> clamp(x + paint_run - width, 0, paint_run);
}

/// A bit for each sample of a mask.
CUTWATER_PORTABLE std::uint32_t as_bits(const Words<paint_run>& words) {
#ifdef CUTWATER_SSE2
  return _mm_movemask_epi8(_mm_slli_epi16(std::bit_cast<__m128i>(words), 7));
#else
  std::uint32_t bits = 0;
  CUTWATER_UNROLL
  for (int k = 0; k < paint_run / 4; ++k) {
    // The product gathers the lowest bit of each byte in its top four.
    bits |= (words.at[k] & 0x01010101U) * 0x10204080U >> 28 << 4 * k;
  }
  return bits;
#endif
}

/// The region where a mask is set.
struct Inside {
  Plane mask;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    return as_bits(load_words<paint_run>(mask, x, y));
  }
};

template <int N>
CUTWATER_PORTABLE Words<N> repeated(std::uint8_t sample) {
  Words<N> words;
  for (std::uint32_t& word : words.at) word = sample * 0x01010101U;
  return words;
}

/// The paint of one colour.
struct Solid {
  Yuv color;

  template <int N>
  CUTWATER_PORTABLE Words<N> operator()(int plane, int /*x*/, int /*y*/,
                                        Words<N> /*samples*/) const {
    return repeated<N>(color.at[plane]);
  }
};

/// Handles two runs, one above the other. A chroma sample is painted if any of its pixels is, so
/// that nothing of a painted pixel remains.
template <class Region, class Paint>
struct Repaint {
  Planes from, to;
  Region region;
  Paint paint;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    const int x = column * paint_run;
    const int y = 2 * row;
    const int next_y = y + 1 < to.y.height ? y + 1 : y;
    // All loads come before the stores, which would otherwise keep them waiting.
    const auto upper = load_words<paint_run>(from.y, x, y);
    const auto lower = load_words<paint_run>(from.y, x, next_y);
    const auto cb = load_words<paint_run / 2>(from.cb, x / 2, row);
    const auto cr = load_words<paint_run / 2>(from.cr, x / 2, row);
    const std::uint32_t upper_bits = region(x, y) & bits_within(x, to.y.width);
    const std::uint32_t lower_bits = region(x, next_y) & bits_within(x, to.y.width);
    const std::uint32_t chroma_bits = either_of_pairs(upper_bits | lower_bits);
    store(to.y, x, y, blend(0, x, y, upper, upper_bits));
    store(to.y, x, next_y, blend(0, x, next_y, lower, lower_bits));
    store(to.cb, x / 2, row, blend(1, x / 2, row, cb, chroma_bits));
    store(to.cr, x / 2, row, blend(2, x / 2, row, cr, chroma_bits));
  }

  /// Eight bits from sixteen.
  static CUTWATER_PORTABLE std::uint32_t either_of_pairs(std::uint32_t bits) {
    bits = (bits | bits >> 1) & 0x5555;
    bits = (bits | bits >> 1) & 0x3333;
    bits = (bits | bits >> 2) & 0x0f0f;
    return (bits | bits >> 4) & 0x00ff;
  }

  template <int N>
  CUTWATER_PORTABLE Words<N> blend(int plane, int x, int y, Words<N> samples,
                                   std::uint32_t bits) const {
    if (bits == 0) return samples;
    const Words<N> painted = paint(plane, x, y, samples);
    if (bits == (1U << N) - 1) return painted;
    CUTWATER_UNROLL
    for (int k = 0; k < N / 4; ++k) {
      // The first product sends each of four bits to the lowest of a byte.
      const std::uint32_t chosen = ((bits >> 4 * k & 0xf) * 0x00204081U & 0x01010101U) * 0xff;
      samples.at[k] = (painted.at[k] & chosen) | (samples.at[k] & ~chosen);
    }
    return samples;
  }
};

/// A copy of `source` with `paint` over `region`.
template <class Context, class Region, class Paint>
Picture repainted(Context& context, const Picture& source, const Region& region,
                  const Paint& paint) {
  Picture target = context.new_picture(source, source.size());
  context.for_each(tiles(source.size(), paint_run, 2),
                   Repaint<Region, Paint>{source.planes(), target.planes(), region, paint});
  return target;
}

}  // namespace cutwater
