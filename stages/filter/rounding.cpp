#include "stages/filter/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cutwater {
namespace {

constexpr double int_max = std::numeric_limits<std::int32_t>::max();

/// The most that (sum - origin) * scale can be while the result does not saturate.
double reach(double bias) { return std::abs(bias) + 256; }

/// Both roundings are monotonic, so they are equal if they agree at the ends and around each step.
template <class Quick>
bool same_steps(const Quick& quick, const Rounding& exact, double max_sum) {
  const auto agree = [&](double near) {
    const auto sum = static_cast<std::int32_t>(std::clamp(near, -max_sum, max_sum));
    return clamp(quick(sum), 0, 255) == exact(sum);
  };
  for (int level = 1; level <= 255; ++level) {
    const double step = std::round(exact.origin + (level - exact.bias) / exact.scale);
    if (!agree(step - 1) || !agree(step) || !agree(step + 1)) return false;
  }
  return agree(-max_sum) && agree(max_sum);
}

}  // namespace

Rounding Rounding::nearest(std::int64_t origin, double divisor, double offset) {
  // Just more than the error of the doubles, so that an exact half never falls short.
  const double nudge = std::ldexp(reach(offset), -50);
  return {static_cast<double>(origin), 1 / divisor, offset + 0.5 + nudge};
}

std::optional<FixedRounding> FixedRounding::matching(const Rounding& exact, std::int64_t max_sum) {
  const auto largest = static_cast<double>(max_sum);
  const double gain = std::abs(exact.scale);
  const double largest_level = (largest + std::abs(exact.origin) + 2) * gain + reach(exact.bias);
  if (largest > int_max || largest_level > int_max) return std::nullopt;

  // As many bits as leave the multiplier at most 2^30 and the bias below 2^60.
  const int shift = std::min(29 - std::ilogb(gain), 59 - std::ilogb(reach(exact.bias)));
  const double ideal = std::ldexp(exact.scale, shift);
  const std::int64_t multiplier = std::llround(ideal);
  // The same small offset for exact halves, here against the error of the multiplier.
  const double nudge = std::abs(ideal - static_cast<double>(multiplier)) *
                       std::min(reach(exact.bias) / gain, 2 * largest);
  const std::int64_t bias = std::llround(std::floor(std::ldexp(exact.bias, shift))) +
                            std::llround(std::ceil(nudge)) -
                            std::llround(exact.origin) * multiplier;

  const FixedRounding fixed{bias, static_cast<std::int32_t>(multiplier), shift};
  if (!same_steps(fixed, exact, largest)) return std::nullopt;
  return fixed;
}

std::optional<ShiftRounding> ShiftRounding::matching(const Rounding& exact, std::int64_t max_sum) {
  const auto largest = static_cast<double>(max_sum);
  const int shift = -std::ilogb(exact.scale);
  const double bias = std::floor(std::ldexp(exact.bias, shift)) - exact.origin;
  if (shift < 0 || shift > 31 || largest + std::abs(bias) > int_max) return std::nullopt;

  const ShiftRounding shifting{static_cast<std::int32_t>(bias), shift};
  if (!same_steps(shifting, exact, largest)) return std::nullopt;
  return shifting;
}

}  // namespace cutwater
