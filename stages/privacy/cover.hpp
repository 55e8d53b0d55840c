#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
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

/// Packs a word's width of a band of the mask, with the pixels that are still held.
struct HoldAndPack {
  /// The ticks into which `hold` is divided. The mask's 255 starts the countdown.
  static constexpr int hold_ticks = 254;

  Plane mask;
  Plane countdown;  ///< The ticks for which each pixel is still covered. No data: none is held.
  int elapsed;      ///< Ticks since the last frame, up to 255.
  BitGrid bits, bands;

  CUTWATER_PORTABLE void operator()(int word, int band) const {
    std::uint32_t rows[band_rows]{};
    CUTWATER_NO_UNROLL
    for (int half = 0; half < word_bits; half += paint_run) {
      const int x = word * word_bits + half;
      Words<paint_run> marks[band_rows];
      Words<paint_run> ticks[band_rows]{};
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        const int y = std::min(band * band_rows + j, mask.height - 1);
        marks[j] = load_words<paint_run>(mask, x, y);
        if (countdown.data != nullptr) ticks[j] = load_words<paint_run>(countdown, x, y);
      }
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        const int y = band * band_rows + j;
        if (y < mask.height)
          rows[j] |= (covered(marks[j], ticks[j], x, y) & bits_within(x, mask.width)) << half;
      }
    }
    std::uint32_t any = 0;
    CUTWATER_UNROLL
    for (int j = 0; j < band_rows; ++j) {
      if (band * band_rows + j < mask.height) bits.at(word, band * band_rows + j) = rows[j];
      any |= rows[j];
    }
    bands.at(word, band) = any;
  }

  CUTWATER_PORTABLE std::uint32_t covered(Words<paint_run> marks, Words<paint_run> ticks, int x,
                                          int y) const {
    std::uint32_t any = 0;
    for (int k = 0; k < paint_run / 4; ++k) any |= marks.at[k] | ticks.at[k];
    if (any == 0) return 0;
    if (countdown.data == nullptr) return as_bits(marks);
    Words<paint_run> alive;
    for (int k = 0; k < paint_run / 4; ++k) {
      const std::uint32_t left =
          counted_down(ticks.at[k]) | counted_down(ticks.at[k] >> 8) << 8 | marks.at[k];
      ticks.at[k] = left;
      alive.at[k] = (left | ((left & 0x7f7f7f7fU) + 0x7f7f7f7fU)) >> 7;
    }
    store(countdown, x, y, ticks);
    return as_bits(alive);
  }

  /// The even bytes of a word, less `elapsed` but no less than 0.
  CUTWATER_PORTABLE std::uint32_t counted_down(std::uint32_t word) const {
    const std::uint32_t rest = ((word & 0x00ff00ffU) | 0x01000100U) - elapsed * 0x00010001U;
    return rest & (rest >> 8 & 0x00010001U) * 0xff;
  }
};

/// A word of bits, and the distance to the nearest set pixel on each side, up to the radius.
struct alignas(8) WordGaps {
  std::uint32_t bits;
  std::int16_t gap_left, gap_right;
};

/// The horizontal half of growing: measures the gaps beside one word in each row of a band.
struct MeasureGaps {
  BitGrid bits, bands;
  int radius;
  Grid<WordGaps> gaps;  ///< Has whole bands, of which only the `near` ones are written.
  Plane near;           ///< Whether anything is set within the radius on either side.

  CUTWATER_PORTABLE void operator()(int word, int band) const {
    const int first = std::max(word - divide_up(radius, word_bits), 0);
    const int last = std::min(word + divide_up(radius, word_bits), bits.width - 1);
    std::uint32_t any = 0;
    for (int other = first; other <= last; ++other) any |= bands.at(other, band);
    near.at(word, band) = any != 0;
    if (any == 0) return;

    const auto far = static_cast<std::int16_t>(radius);
    WordGaps rows[band_rows];
    for (WordGaps& row : rows) row = {0, far, far};
    for (int other = first; other <= last; ++other) {
      CUTWATER_UNROLL
      for (int j = 0; j < band_rows; ++j) {
        include(bits.clamped(other, band * band_rows + j), other - word, rows[j]);
      }
    }
    CUTWATER_UNROLL
    for (int j = 0; j < band_rows; ++j) gaps.at(word, band * band_rows + j) = rows[j];
  }

  /// `set` lies `words` to the right of the row's own word.
  static CUTWATER_PORTABLE void include(std::uint32_t set, int words, WordGaps& row) {
    if (set == 0) return;
    if (words < 0) {
      row.gap_left = std::min<int>(row.gap_left, -words * word_bits - bit_width(set));
    } else if (words > 0) {
      const int lowest = bit_width(set & (0U - set)) - 1;
      row.gap_right = std::min<int>(row.gap_right, (words - 1) * word_bits + lowest);
    } else {
      row.bits = set;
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
  Grid<WordGaps> gaps;
  Plane near;
  BitGrid to;
  int radius;
  /// Of the disc, at each distance from its middle row; then `band_rows` of -1.
  const int* half_widths;

  CUTWATER_PORTABLE void operator()(int word, int y) const {
    std::uint32_t grown = 0;
    const int last_band = std::min(y + radius, to.height - 1) / band_rows;
    for (int band = std::max(y - radius, 0) / band_rows; band <= last_band && grown != ~0U;
         ++band) {
      if (near.at(word, band) != 0) grown |= from_band(word, y, band);
    }
    to.at(word, y) = grown;
  }

  CUTWATER_PORTABLE std::uint32_t from_band(int word, int y, int band) const {
    WordGaps rows[band_rows];
    int reaches[band_rows];
    CUTWATER_UNROLL
    for (int j = 0; j < band_rows; ++j) {
      rows[j] = gaps.at(word, band * band_rows + j);
      reaches[j] = half_widths[std::abs(band * band_rows + j - y)];
    }
    std::uint32_t grown = 0;
    int from_left = 0;
    int from_right = 0;
    CUTWATER_UNROLL
    for (int j = 0; j < band_rows; ++j) {
      from_left = std::max(from_left, reaches[j] - rows[j].gap_left);
      from_right = std::max(from_right, reaches[j] - rows[j].gap_right);
      if (rows[j].bits != 0 && reaches[j] >= 0) grown |= widened(rows[j].bits, reaches[j]);
    }
    if (from_left + from_right >= word_bits) return ~0U;
    return grown | ~(~0U << from_left) | ~(~0U >> from_right);
  }

  static CUTWATER_PORTABLE std::uint32_t widened(std::uint32_t set, int reach) {
    if (reach >= word_bits - 1) return ~0U;
    for (int done = 0; done < reach;) {
      const int step = std::min(done + 1, reach - done);
      set |= set << step | set >> step;
      done += step;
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

  /// `mask` is what to cover in this frame.
  template <class Context>
  BitGrid update(Plane mask, const Frame& frame, Context& context) {
    if (frame.viewport() != viewport_) start(frame, context);
    const BitGrid held = context.template new_grid<std::uint32_t>(tiles(mask.size(), word_bits));
    const BitGrid bands =
        context.template new_grid<std::uint32_t>(tiles(mask.size(), word_bits, band_rows));
    context.for_each(bands.size(),
                     HoldAndPack{mask, countdown_, advance(frame.timing.time), held, bands});
    return radius_ == 0 ? held : grow(held, bands, context);
  }

  /// Whether pixels that should still be held were forgotten, because the picture's size changed.
  bool incomplete_at(Duration time) const { return time < complete_from_; }

 private:
  template <class Context>
  BitGrid grow(BitGrid bits, BitGrid bands, Context& context) const {
    const auto gaps = context.template new_grid<WordGaps>({bands.width, bands.height * band_rows});
    const Plane near = context.new_plane(bands.size());
    const BitGrid grown = context.template new_grid<std::uint32_t>(bits.size());
    context.for_each(bands.size(), MeasureGaps{bits, bands, radius_, gaps, near});
    context.for_each(grown.size(), GrowByDisc{gaps, near, grown, radius_, half_widths_.get()});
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
