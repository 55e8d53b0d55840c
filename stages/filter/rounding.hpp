#pragma once

#include <cstdint>
#include <optional>

#include "core/base/portable.hpp"

namespace cutwater {

/// Turns a weighted sum of samples into a sample: the floor of (sum - origin) * scale + bias.
struct Rounding {
  double origin = 0;
  double scale = 1;
  double bias = 0;

  /// (sum - origin) / divisor + offset, to the nearest whole number, with halves going up.
  static Rounding nearest(std::int64_t origin, double divisor, double offset);

  /// Saturates.
  template <class Sum>
  CUTWATER_PORTABLE int operator()(Sum sum) const {
    const double level = (static_cast<double>(sum) - origin) * scale + bias;
    const double floored = level > 0 ? level : 0;
    return static_cast<int>(floored < 255 ? floored : 255);
  }
};

/// A `Rounding` as one multiply-add and one shift, since most GPUs are slow at doubles.
struct FixedRounding {
  std::int64_t bias = 0;
  std::int32_t multiplier = 0;
  std::int32_t shift = 0;

  /// The one that equals `exact` on every sum within ±`max_sum`, if 32 bits are enough for that.
  static std::optional<FixedRounding> matching(const Rounding& exact, std::int64_t max_sum);

  /// Leaves saturating to the caller.
  CUTWATER_PORTABLE int operator()(std::int32_t sum) const {
    return static_cast<int>((std::int64_t{sum} * multiplier + bias) >> shift);
  }
};

/// The same for a scale that is a power of two, as those of all fractional kernels are.
struct ShiftRounding {
  std::int32_t bias = 0;
  std::int32_t shift = 0;

  static std::optional<ShiftRounding> matching(const Rounding& exact, std::int64_t max_sum);

  CUTWATER_PORTABLE int operator()(std::int32_t sum) const { return (sum + bias) >> shift; }
};

}  // namespace cutwater
