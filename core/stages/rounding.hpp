#pragma once

#include <cstdint>
#include <optional>

#include "core/portable.hpp"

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
    std::int64_t scaled = 0;
#ifdef __CUDA_ARCH__
    // Left to itself, nvcc may widen the multiplier once and then multiply in 64 bits.
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(scaled) : "r"(sum), "r"(multiplier), "l"(bias));
#else
    scaled = std::int64_t{sum} * multiplier + bias;
#endif
    return static_cast<int>(scaled >> shift);
  }
};

}  // namespace cutwater
