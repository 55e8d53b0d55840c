#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stages/filter/convolve.hpp"
#include "stages/filter/rounding.hpp"

namespace cutwater {

using Weights = std::vector<std::int64_t>;

/// A `Convolve` in whole numbers. Sums of those do not depend on their order, so each back end adds
/// them up as suits it and all get the same bytes.
///
/// Whole weights stay as they are. Fractional ones become fixed-point numbers, with enough bits
/// that no picture's sum is off by half a grey level.
struct LinearFilter {
  /// How many times the divisor a fractional weight may be, for its sums to fit 64 bits.
  static constexpr int max_fractional_gain = 1'000'000;

  /// A pass along the rows, whose sums are rounded to lose `row_shift` bits and then fit 16, and a
  /// pass down the columns of those, whose sums fit 32. Each weight fits two signed bytes.
  struct Passes {
    Weights row, column;
    int row_shift = 0;
  };

  /// With `passes`, their outer product.
  Kernel<std::int64_t> kernel;
  /// Set if the kernel is separable and not 3x3; the sums are then these passes'.
  std::optional<Passes> passes;
  /// No picture's sum, whole or in part, is further from 0.
  std::int64_t max_sum = 0;
  Rounding luma, chroma;

  static bool accepts(const Convolve& convolve);
  static LinearFilter of(const Convolve& convolve);
};

/// What the pass along the rows hands to the pass down the columns.
constexpr int shorten_row_sum(int sum, int row_shift) {
  return (sum + (1 << row_shift >> 1)) >> row_shift;
}

}  // namespace cutwater
