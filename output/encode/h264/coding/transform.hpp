#pragma once

#include "output/encode/h264/coding/cavlc.hpp"

/// The 4x4 transform and quantisation (8.5), of one block by one lane.
namespace cutwater::h264 {

/// The raster position of a coefficient in the zig-zag scan.
constexpr int zigzag(int index) { return 0xfeb7adc963258410 >> 4 * index & 15; }

/// Table 8-15.
CUTWATER_PORTABLE int chroma_qp(int qp) {
  static constexpr std::uint8_t from30[] = {29, 30, 31, 32, 32, 33, 34, 34, 35, 35, 36,
                                            36, 37, 37, 37, 38, 38, 38, 39, 39, 39, 39};
  return qp < 30 ? qp : from30[qp - 30];
}

struct Quantizer {
  /// By the number of a coefficient's coordinates that are odd.
  int multipliers[3], steps[3];
  int shift;  ///< From a product with a multiplier to 256ths of a step.
  Deadzone rounding;

  Quantizer() = default;
  CUTWATER_PORTABLE Quantizer(int qp, Deadzone chosen) : shift(7 + qp / 6), rounding(chosen) {
    static constexpr int forward[6][3] = {{13107, 8066, 5243}, {11916, 7490, 4660},
                                          {10082, 6554, 4194}, {9362, 5825, 3647},
                                          {8192, 5243, 3355},  {7282, 4559, 2893}};
    static constexpr int inverse[6][3] = {{10, 13, 16}, {11, 14, 18}, {13, 16, 20},
                                          {14, 18, 23}, {16, 20, 25}, {18, 23, 29}};
    CUTWATER_UNROLL
    for (int i = 0; i < 3; ++i) {
      multipliers[i] = forward[qp % 6][i];
      steps[i] = inverse[qp % 6][i] << qp / 6;
    }
  }

  /// The level for a coefficient that was transformed twice, and so is `1 << gain` times larger.
  CUTWATER_PORTABLE int dc_level(int coefficient, int gain) const {
    const int fine = std::abs(coefficient) * multipliers[0] >> (shift + gain);
    if (fine < rounding.threshold) return 0;
    const int level = clamp((fine + rounding.offset) >> 8, 1, max_level);
    return coefficient < 0 ? -level : level;
  }
};

using Coefficients = int[16];

CUTWATER_PORTABLE void transform(const Block& source, const Block& prediction, Coefficients& out) {
  int rows[4][4];
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    rows[y][0] = dot_difference<1, 1, 1, 1>(source.rows[y], prediction.rows[y]);
    rows[y][1] = dot_difference<2, 1, -1, -2>(source.rows[y], prediction.rows[y]);
    rows[y][2] = dot_difference<1, -1, -1, 1>(source.rows[y], prediction.rows[y]);
    rows[y][3] = dot_difference<1, -2, 2, -1>(source.rows[y], prediction.rows[y]);
  }
  CUTWATER_UNROLL
  for (int x = 0; x < 4; ++x) {
    const int outer_sum = rows[0][x] + rows[3][x];
    const int inner_sum = rows[1][x] + rows[2][x];
    const int outer = rows[0][x] - rows[3][x];
    const int inner = rows[1][x] - rows[2][x];
    out[x] = outer_sum + inner_sum;
    out[4 + x] = 2 * outer + inner;
    out[8 + x] = outer_sum - inner_sum;
    out[12 + x] = outer - 2 * inner;
  }
}

constexpr int odd_coordinates(int position) { return (position & 1) + (position >> 2 & 1); }

/// A quick test that most blocks of a still scene fail. If they do, all levels are zero.
CUTWATER_PORTABLE bool reaches_a_level(const Coefficients& values, const Quantizer& quantizer) {
  int largest[3] = {};
  CUTWATER_UNROLL
  for (int i = 0; i < 16; ++i) {
    largest[odd_coordinates(i)] = greater(largest[odd_coordinates(i)], std::abs(values[i]));
  }
  int product = 0;
  CUTWATER_UNROLL
  for (int i = 0; i < 3; ++i) product = greater(product, largest[i] * quantizer.multipliers[i]);
  return product >> quantizer.shift >= quantizer.rounding.threshold;
}

/// Writes the levels, and replaces the coefficients by what a decoder makes of those.
CUTWATER_PORTABLE void quantize(Coefficients& values, const Quantizer& quantizer, Levels& levels) {
  const Deadzone& rounding = quantizer.rounding;
  std::uint32_t nonzero = 0;
  int threshold = rounding.threshold;
  CUTWATER_UNROLL
  for (int i = 0; i < 16; ++i) {
    int& value = values[zigzag(i)];
    const int kind = odd_coordinates(zigzag(i));
    const int fine = std::abs(value) * quantizer.multipliers[kind] >> quantizer.shift;
    const bool kept = fine >= threshold;
    const int magnitude = kept ? greater((fine + rounding.offset) >> 8, 1) : 0;
    const int level = value < 0 ? -magnitude : magnitude;
    threshold = kept ? rounding.threshold : threshold + rounding.per_zero;
    nonzero |= kept ? 1U << i : 0;
    levels.at[i] = static_cast<std::int16_t>(level);
    value = level * quantizer.steps[kind];
  }
  levels.nonzero = nonzero;
}

CUTWATER_PORTABLE void inverse_butterfly(int& a, int& b, int& c, int& d) {
  const int even_sum = a + c;
  const int even = a - c;
  const int odd = (b >> 1) - d;
  const int odd_sum = b + (d >> 1);
  a = even_sum + odd_sum;
  b = even + odd;
  c = even - odd;
  d = even_sum - odd_sum;
}

/// Adds the inverse transform to `block`. Returns false if a decoder's 16 bits might not hold a
/// value on the way, which a stream must not ask of it (8.5.12).
CUTWATER_PORTABLE bool add_inverse(Coefficients& c, Block& block) {
  // No value on the way is more than 1.2 times the largest result.
  constexpr int largest_safe = 27000;
  c[0] += 32;
  CUTWATER_UNROLL
  for (int i = 0; i < 16; i += 4) inverse_butterfly(c[i], c[i + 1], c[i + 2], c[i + 3]);
  CUTWATER_UNROLL
  for (int i = 0; i < 4; ++i) inverse_butterfly(c[i], c[i + 4], c[i + 8], c[i + 12]);
  int largest = 0;
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    const auto at = [&](int x) {
      largest = greater(largest, std::abs(c[4 * y + x]));
      return sample(block.rows[y], x) + (c[4 * y + x] >> 6);
    };
    block.rows[y] = pack_saturated(at(0), at(1), at(2), at(3));
  }
  return largest <= largest_safe;
}

/// The same for a block that has only a DC coefficient.
CUTWATER_PORTABLE Block with_dc(Block block, int dc) {
  const int change = (dc + 32) >> 6;
  if (change == 0) return block;
  CUTWATER_UNROLL
  for (SampleWord& row : block.rows) {
    const auto at = [&](int x) { return sample(row, x) + change; };
    row = pack_saturated(at(0), at(1), at(2), at(3));
  }
  return block;
}

/// A block with its levels, if those are worth their bits.
struct CodedBlock {
  Block samples;
  int plain_cost;  ///< The scaled squared error without the levels.
  int gain;        ///< How much they lower the cost. It is 0 if there are none.
  int bits;        ///< What they take beyond an empty block's one bit.
};

/// Codes a block. If `first` is 1, its DC is coded elsewhere and decodes to `dc`.
CUTWATER_PORTABLE CodedBlock code_block(const Block& source, const Block& prediction, int first,
                                        int dc, const Quantizer& quantizer, int lambda,
                                        Levels& levels) {
  CodedBlock plain{with_dc(prediction, dc)};
  plain.plain_cost = distortion_scale * ssd(source, plain.samples);
  levels.nonzero = 0;

  Coefficients values;
  transform(source, prediction, values);
  if (first != 0) values[0] = 0;
  if (!reaches_a_level(values, quantizer)) return plain;
  quantize(values, quantizer, levels);
  if (levels.nonzero == 0) return plain;

  values[0] += dc;
  CodedBlock coded{prediction, plain.plain_cost};
  const bool decodable = add_inverse(values, coded.samples);
  coded.bits = estimate_bits(levels, first) - 1;
  coded.gain =
      plain.plain_cost - distortion_scale * ssd(source, coded.samples) - lambda * coded.bits;
  if (decodable && coded.gain > 0) return coded;
  levels.nonzero = 0;
  return plain;
}

}  // namespace cutwater::h264
