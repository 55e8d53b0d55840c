#pragma once

#include "output/encode/h264/coding/code_tables.hpp"
#include "output/encode/h264/coding/job.hpp"

/// Entropy coding (9.1 and 9.2). A `Sink` has `put(value, length)`, for up to 32 bits.
namespace cutwater::h264 {

/// The largest level that Baseline's codes can hold in any context.
inline constexpr int max_level = 2063;

/// The sink that only counts.
struct BitCounter {
  int bits = 0;
  CUTWATER_PORTABLE void put(std::uint32_t, int length) { bits += length; }
};

/// The lengths of the Exp-Golomb codes ue(v) and se(v).
CUTWATER_PORTABLE int unsigned_length(int value) { return 2 * highest_bit(value + 1) + 1; }
CUTWATER_PORTABLE int signed_length(int value) { return 2 * highest_bit(std::abs(value)) + 3; }

template <class Sink>
CUTWATER_PORTABLE void put_unsigned(Sink& sink, int value) {
  sink.put(value + 1, unsigned_length(value));
}

template <class Sink>
CUTWATER_PORTABLE void put_signed(Sink& sink, int value) {
  put_unsigned(sink, value > 0 ? 2 * value - 1 : -2 * value);
}

template <class Sink>
CUTWATER_PORTABLE void put_code(Sink& sink, Code code) {
  sink.put(code.value, code.length);
}

/// Writes `level_prefix` and `level_suffix`.
template <class Sink>
CUTWATER_PORTABLE void put_level(Sink& sink, int code, int suffix_length) {
  const int escape = suffix_length == 0 ? 30 : 15 << suffix_length;
  if (code >= escape) {
    sink.put(1 << 12 | (code - escape), 28);
  } else if (suffix_length == 0 && code >= 14) {
    sink.put(1 << 4 | (code - 14), 19);
  } else {
    const int marker = 1 << suffix_length;
    sink.put(marker | (code & (marker - 1)), (code >> suffix_length) + 1 + suffix_length);
  }
}

/// Writes `residual_block_cavlc`. `first` is 1 if the block's DC is coded elsewhere, else 0.
template <class Sink>
CUTWATER_PORTABLE void put_block(Sink& sink, const std::int16_t* levels, std::uint32_t nonzero,
                                 int first, TokenTable table) {
  const int count = count_ones(nonzero);
  std::uint32_t left = nonzero;
  int ones = 0;
  int signs = 0;
  CUTWATER_KEEP_LOOP
  for (; ones < 3 && left != 0; ++ones) {
    const int position = highest_bit(left);
    if (std::abs(levels[position]) != 1) break;
    signs = 2 * signs + (levels[position] < 0);
    left ^= 1 << position;
  }
  const Code token = coeff_token(table, count, ones);
  sink.put(token.value << ones | signs, token.length + ones);
  if (count == 0) return;

  int suffix_length = count > 10 && ones < 3;
  int known = ones < 3 ? 2 : 0;  // The next level cannot be 1, or it would have been counted.
  while (left != 0) {
    const int position = highest_bit(left);
    left ^= 1 << position;
    const int magnitude = std::abs(levels[position]);
    put_level(sink, 2 * magnitude - 2 + (levels[position] < 0) - known, suffix_length);
    known = 0;
    suffix_length = greater(suffix_length, 1);
    suffix_length += suffix_length < 6 && magnitude > 3 << (suffix_length - 1);
  }

  const bool chroma_dc = table == TokenTable::chroma_dc;
  if (count == (chroma_dc ? 4 : 16 - first)) return;
  int position = highest_bit(nonzero);
  int zeros = position + 1 - first - count;
  put_code(sink, total_zeros(chroma_dc, count, zeros));
  for (left = nonzero ^ 1 << position; left != 0 && zeros > 0; left ^= 1 << position) {
    const int run = position - highest_bit(left) - 1;
    put_code(sink, run_before(zeros, run));
    zeros -= run;
    position -= run + 1;
  }
}

/// A block's bits if its neighbours are about as busy as it is. Only the token can be wrong.
CUTWATER_PORTABLE int estimate_bits(const Levels& levels, int first, bool chroma_dc = false) {
  BitCounter counter;
  put_block(counter, levels.at, levels.nonzero, first,
            chroma_dc ? TokenTable::chroma_dc : token_table(count_ones(levels.nonzero) * 3 / 4));
  return counter.bits;
}

/// The `coded_block_pattern` of a set of blocks.
CUTWATER_PORTABLE int block_pattern(std::uint32_t coded) {
  int pattern = (coded & chroma_ac_set) != 0 ? 32 : ((coded & chroma_dc_set) != 0 ? 16 : 0);
  CUTWATER_UNROLL
  for (int i = 0; i < 4; ++i) pattern |= ((coded & quadrant_set(i)) != 0) << i;
  return pattern;
}

}  // namespace cutwater::h264
