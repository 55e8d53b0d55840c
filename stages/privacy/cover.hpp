#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>

#include "stages/common/repaint.hpp"

/// From a mask to what redaction covers: held for a while, then grown. It works on rows of bits.
namespace cutwater {

inline constexpr int word_bits = 32;
/// Rows are grouped in bands of this height, so that empty bands can be skipped.
inline constexpr int band_rows = 8;

/// A bit for each pixel; the lowest of a word is its leftmost.
using BitGrid = Grid<std::uint32_t>;

/// A region; an empty one if `bits` has no data.
struct InsideBits {
  BitGrid bits;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    return bits.data == nullptr ? 0 : bits.at(x / word_bits, y) >> x % word_bits;
  }
};

/// Maps the pixels along one axis to the cells of a coarse plane.
struct AxisMap {
  static constexpr int bits = 16;

  /// Both axes are given by the source coordinates of their ends.
  static AxisMap between(double from, double to, int pixels, double cells_from, double cells_to,
                         int cells) {
    const double scale = (1 << bits) * cells / (cells_to - cells_from);
    const auto step = static_cast<int>(std::lround((to - from) / pixels * scale));
    return {static_cast<int>(std::lround((from - cells_from) * scale)) + step / 2, step};
  }

  CUTWATER_PORTABLE int operator()(int pixel) const { return (first + pixel * step) >> bits; }

  int first = 0, step = 0;
};

/// What to cover in one frame.
struct Marks {
  Plane mask;
  Plane faint;  ///< As wide as the mask, with rows of its own. It may have no data.
  AxisMap faint_rows;

  CUTWATER_PORTABLE Words<paint_run> operator()(int x, int y) const {
    Words<paint_run> words = load_words<paint_run>(mask, x, y);
    if (faint.data == nullptr) return words;
    const auto more = load_words<paint_run>(faint, x, clamp(faint_rows(y), 0, faint.height - 1));
    CUTWATER_VECTORIZE
    for (int k = 0; k < paint_run / 4; ++k) words.at[k] |= more.at[k];
    return words;
  }
};

/// Packs a word's width of a band of the mask, with the pixels that are still held.
struct HoldAndPack {
  /// The ticks into which `hold` is divided. The mask's 255 starts the countdown.
  static constexpr int hold_ticks = 254;

  Marks marked;
  Plane countdown;  ///< The ticks for which each pixel is still covered. No data: none is held.
  int elapsed;      ///< Ticks since the last frame, up to 255.
  BitGrid bits, bands;

  CUTWATER_PORTABLE void operator()(int word, int band) const {
    const auto [width, height] = marked.mask.size();
    std::uint32_t rows[band_rows]{};
    CUTWATER_NO_UNROLL
    for (int half = 0; half < word_bits; half += paint_run) {
      const int x = word * word_bits + half;
      Words<paint_run> marks[band_rows];
      Words<paint_run> ticks[band_rows]{};
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        const int y = std::min(band * band_rows + j, height - 1);
        marks[j] = marked(x, y);
        if (countdown.data != nullptr) ticks[j] = load_words<paint_run>(countdown, x, y);
      }
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        const int y = band * band_rows + j;
        if (y < height)
          rows[j] |= (covered(marks[j], ticks[j], x, y) & bits_within(x, width)) << half;
      }
    }
    std::uint32_t any = 0;
    CUTWATER_UNROLL
    for (int j = 0; j < band_rows; ++j) {
      if (band * band_rows + j < height) bits.at(word, band * band_rows + j) = rows[j];
      any |= rows[j];
    }
    bands.at(word, band) = any;
  }

  CUTWATER_PORTABLE std::uint32_t covered(Words<paint_run> marks, Words<paint_run> ticks, int x,
                                          int y) const {
    if (countdown.data == nullptr) return as_bits(marks);
#ifdef CUTWATER_SSE2
    const __m128i left =
        _mm_subs_epu8(std::bit_cast<__m128i>(ticks), _mm_set1_epi8(static_cast<char>(elapsed))) |
        std::bit_cast<__m128i>(marks);
    store(countdown, x, y, std::bit_cast<Words<paint_run>>(left));
    return whole_run ^ _mm_movemask_epi8(_mm_cmpeq_epi8(left, _mm_setzero_si128()));
#else
    std::uint32_t any = 0;
    CUTWATER_VECTORIZE
    for (int k = 0; k < paint_run / 4; ++k) any |= marks.at[k] | ticks.at[k];
    if (any == 0) return 0;
    Words<paint_run> alive;
    CUTWATER_VECTORIZE
    for (int k = 0; k < paint_run / 4; ++k) {
      const std::uint32_t left =
          counted_down(ticks.at[k]) | counted_down(ticks.at[k] >> 8) << 8 | marks.at[k];
      ticks.at[k] = left;
      alive.at[k] = (left | ((left & 0x7f7f7f7fU) + 0x7f7f7f7fU)) >> 7;
    }
    store(countdown, x, y, ticks);
    return as_bits(alive);
#endif
  }

  /// The even bytes of a word, less `elapsed` but no less than 0.
  CUTWATER_PORTABLE std::uint32_t counted_down(std::uint32_t word) const {
    const std::uint32_t rest = ((word & 0x00ff00ffU) | 0x01000100U) - elapsed * 0x00010001U;
    return rest & (rest >> 8 & 0x00010001U) * 0xff;
  }
};

/// A word of each row of a band, and its distance to the nearest set pixel on each side, up to the
/// radius.
struct alignas(16) BandGaps {
  std::uint32_t bits[band_rows];
  std::int16_t left[band_rows], right[band_rows];
};

/// The horizontal half of growing: measures the gaps beside one word in each row of a band.
struct MeasureGaps {
  BitGrid bits, bands;
  int radius;
  Grid<BandGaps> gaps;  ///< Only the `near` ones are written.
  Plane near;           ///< Whether anything is set within the radius on either side.

  CUTWATER_PORTABLE void operator()(int word, int band) const {
    const int first = std::max(word - divide_up(radius, word_bits), 0);
    const int last = std::min(word + divide_up(radius, word_bits), bits.width - 1);
    std::uint32_t any = 0;
    for (int other = first; other <= last; ++other) any |= bands.at(other, band);
    near.at(word, band) = any != 0;
    if (any == 0) return;

    BandGaps found{};
    for (int j = 0; j < band_rows; ++j)
      found.left[j] = found.right[j] = static_cast<std::int16_t>(radius);
    for (int other = first; other <= last; ++other) {
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        include(bits.clamped(other, band * band_rows + j), other - word, j, found);
      }
    }
    gaps.at(word, band) = found;
  }

  /// `set` lies `words` to the right of the band's own word, in row `j`.
  static CUTWATER_PORTABLE void include(std::uint32_t set, int words, int j, BandGaps& band) {
    if (set == 0) return;
    if (words < 0) {
      band.left[j] = std::min<int>(band.left[j], -words * word_bits - bit_width(set));
    } else if (words > 0) {
      const int lowest = bit_width(set & (0U - set)) - 1;
      band.right[j] = std::min<int>(band.right[j], (words - 1) * word_bits + lowest);
    } else {
      band.bits[j] = set;
    }
  }

  static CUTWATER_PORTABLE int bit_width(std::uint32_t word) {
#ifdef __CUDA_ARCH__
    return word_bits - __clz(word);
#else
    return std::bit_width(word);
#endif
  }
};

/// The vertical half: sets each pixel of a word that lies within the radius of a set pixel.
struct GrowByDisc {
  Grid<BandGaps> gaps;
  Plane near;
  BitGrid to;
  int radius;
  /// Points at the disc's middle row. There are `band_rows` of -1 above and below the disc.
  const int* half_widths;

  CUTWATER_PORTABLE void operator()(int word, int y) const {
    // Inside an object, and just beside it, the row's own band settles the word.
    const int own = y / band_rows;
    std::uint32_t grown = near.at(word, own) != 0 ? from_band(word, y, own) : 0;
    const int last_band = std::min(y + radius, to.height - 1) / band_rows;
    for (int band = std::max(y - radius, 0) / band_rows; band <= last_band && grown != ~0U;
         ++band) {
      if (near.at(word, band) != 0 && band != own) grown |= from_band(word, y, band);
    }
    to.at(word, y) = grown;
  }

  CUTWATER_PORTABLE std::uint32_t from_band(int word, int y, int band) const {
    const BandGaps rows = gaps.at(word, band);
    const int* const reaches = half_widths + (band * band_rows - y);
    std::uint32_t any = 0;
    int from_left = 0;
    int from_right = 0;
    CUTWATER_VECTORIZE
    for (int j = 0; j < band_rows; ++j) {
      from_left = std::max(from_left, reaches[j] - rows.left[j]);
      from_right = std::max(from_right, reaches[j] - rows.right[j]);
      any |= rows.bits[j];
    }
    if (from_left + from_right >= word_bits) return ~0U;
    std::uint32_t grown = ~(~0U << from_left) | ~(~0U >> from_right);
    if (any == 0) return grown;
    CUTWATER_VECTORIZE
    for (int j = 0; j < band_rows; ++j) grown |= widened(rows.bits[j], reaches[j]);
    return grown;
  }

  /// Spreads each set bit by `reach` bits. The result is empty if `reach` is negative.
  static CUTWATER_PORTABLE std::uint32_t widened(std::uint32_t set, int reach) {
    set &= ~(reach >> 31);
    CUTWATER_UNROLL
    for (int power = 0; power < 5; ++power) {
      const int done = (1 << power) - 1;
      const int step = std::max(std::min(reach - done, done + 1), 0);
      set |= set << step | set >> step;
    }
    return set;
  }
};

/// Remembers one camera's recent masks. A step owns it.
class Cover {
 public:
  /// `grow` is a share of the picture's height.
  Cover(double grow, Duration hold) : grow_(grow), hold_(hold) {}

  /// Keeps covering what `old` holds. The time that is left is scaled to the new `hold`.
  void take_state_from(const Cover& old);

  template <class Context>
  BitGrid update(const Marks& marks, const Frame& frame, Context& context) {
    const Size size = marks.mask.size();
    if (frame.viewport() != viewport_) start(frame, context);
    const BitGrid held = context.template new_grid<std::uint32_t>(tiles(size, word_bits));
    const BitGrid bands =
        context.template new_grid<std::uint32_t>(tiles(size, word_bits, band_rows));
    context.for_each(bands.size(),
                     HoldAndPack{marks, countdown_, advance(frame.timing.time), held, bands});
    return radius_ == 0 ? held : grow(held, bands, context);
  }

  /// Whether pixels that should still be held are unknown, as after a change of size.
  bool incomplete_at(Duration time) const { return time < complete_from_; }

 private:
  template <class Context>
  BitGrid grow(BitGrid bits, BitGrid bands, Context& context) const {
    const auto gaps = context.template new_grid<BandGaps>(bands.size());
    const Plane near = context.new_plane(bands.size());
    const BitGrid grown = context.template new_grid<std::uint32_t>(bits.size());
    context.for_each(bands.size(), MeasureGaps{bits, bands, radius_, gaps, near});
    const int* const middle_row = half_widths_.get() + radius_ + band_rows;
    context.for_each(grown.size(), GrowByDisc{gaps, near, grown, radius_, middle_row});
    return grown;
  }

  void start(const Frame& frame, StepContext& context);
  /// Returns the ticks since the last call.
  int advance(Duration time);

  double grow_;
  Duration hold_;
  Viewport viewport_;
  int radius_ = 0;
  std::shared_ptr<const int> half_widths_;
  OwnedPlane countdown_;
  Viewport counted_in_;
  Duration last_time_{};
  Duration complete_from_ = Duration::min();
};

}  // namespace cutwater
