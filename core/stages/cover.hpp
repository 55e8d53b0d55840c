#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

#include "core/stages/repaint.hpp"

/// From a mask to what redaction covers: held for a while, then grown. It works on rows of bits.
namespace cutwater {

inline constexpr int word_bits = 32;
/// The rows that share a word in the summary by which empty places are skipped.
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

/// Finds a word of the pixels that lie within a radius of a set one.
struct GrowByDisc {
  BitGrid from, bands, to;
  int radius;
  const int* half_widths;  ///< Of the disc, at each distance from its middle row.

  CUTWATER_PORTABLE void operator()(int word, int y) const {
    const int words = divide_up(radius, word_bits);
    std::uint32_t grown = 0;
    for (int other = std::max(word - words, 0); other <= std::min(word + words, from.width - 1);
         ++other) {
      std::uint32_t unseen = 0;
      const int last_band = std::min(y + radius, from.height - 1) / band_rows;
      for (int band = std::max(y - radius, 0) / band_rows; band <= last_band; ++band)
        unseen |= bands.at(other, band);

      // The disc narrows away from its middle row, so only a column's nearest pixel counts.
      for (int distance = 0; distance <= radius && unseen != 0 && grown != ~0U; ++distance) {
        const std::uint32_t nearest =
            unseen & (from.clamped(other, y - distance) | from.clamped(other, y + distance));
        if (nearest == 0) continue;
        unseen &= ~nearest;
        grown |= spread(nearest, other - word, half_widths[distance]);
      }
    }
    to.at(word, y) = grown;
  }

  /// The bits of a word within `reach` of any of `set`, which lies `words` to the right of it.
  static CUTWATER_PORTABLE std::uint32_t spread(std::uint32_t set, int words, int reach) {
    if (words > 0) return from_bit(words * word_bits + lowest_bit(set) - reach);
    if (words < 0) return ~from_bit(words * word_bits + highest_bit(set) + reach + 1);
    for (int done = 0; done < reach && set != ~0U;) {
      const int step = std::min(done + 1, reach - done);
      set |= set << step | set >> step;
      done += step;
    }
    return set;
  }

  static CUTWATER_PORTABLE std::uint32_t from_bit(int first) {
    return first >= word_bits ? 0 : ~0U << std::max(first, 0);
  }

  static CUTWATER_PORTABLE int highest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
    return word_bits - 1 - __clz(word);
#else
    return std::bit_width(word) - 1;
#endif
  }

  static CUTWATER_PORTABLE int lowest_bit(std::uint32_t word) {
    return highest_bit(word & (0U - word));
  }
};

/// Remembers one camera's recent masks. A step owns it.
class Cover {
 public:
  /// `grow` is a share of the picture's height.
  Cover(double grow, Duration hold) : grow_(grow), hold_(hold) {}

  template <class Context>
  BitGrid update(const Frame& frame, Context& context) {
    if (frame.viewport() != viewport_) start(frame, context);
    const Plane mask = frame.mask.value().plane;
    const BitGrid held = context.template new_grid<std::uint32_t>(tiles(mask.size(), word_bits));
    const BitGrid bands =
        context.template new_grid<std::uint32_t>(tiles(mask.size(), word_bits, band_rows));
    context.for_each(bands.size(),
                     HoldAndPack{mask, countdown_, advance(frame.timing.time), held, bands});
    if (radius_ == 0) return held;
    const BitGrid grown = context.template new_grid<std::uint32_t>(held.size());
    context.for_each(grown.size(), GrowByDisc{held, bands, grown, radius_, half_widths_.get()});
    return grown;
  }

  /// Whether pixels that should still be held were forgotten, because the picture's size changed.
  bool incomplete_at(Duration time) const { return time < complete_from_; }

 private:
  void start(const Frame& frame, StepContext& context);
  /// Returns the ticks since the last call.
  int advance(Duration time);

  double grow_;
  Duration hold_;
  Viewport viewport_;
  int radius_ = 0;
  std::shared_ptr<const int> half_widths_;
  OwnedPlane countdown_;
  Duration last_time_{};
  Duration complete_from_ = Duration::min();
};

}  // namespace cutwater
