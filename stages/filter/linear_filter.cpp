#include "stages/filter/linear_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/picture/picture.hpp"

namespace cutwater {
namespace {

using Passes = LinearFilter::Passes;
using Reals = std::vector<double>;

/// In grey levels, for the worst picture. Rounding the result adds another half.
constexpr double max_error = 0.4;

constexpr std::int64_t max_pass_weight = 127 * 256 + 127;
constexpr std::int64_t max_row_sum = 32767;
constexpr std::int64_t max_column_magnitude = 32767;  // Leaves a bit for the offset.

/// Fixed-point rows have this many fractional bits, and their sums keep `row_bits - row_shift`.
constexpr int row_bits = 14;
constexpr int row_shift = 7;

/// The largest magnitude of a weighted sum of samples between 0 and 1.
template <class T>
T swing(const std::vector<T>& weights) {
  T up = 0;
  T down = 0;
  for (const T weight : weights) (weight > 0 ? up : down) += std::abs(weight);
  return std::max(up, down);
}

template <class T>
T magnitude(const std::vector<T>& weights) {
  T sum = 0;
  for (const T weight : weights) sum += std::abs(weight);
  return sum;
}

template <class T>
auto heaviest(const std::vector<T>& weights) {
  return std::ranges::max_element(weights, {}, [](T weight) { return std::abs(weight); });
}

Reals divided(Reals weights, double divisor) {
  for (double& weight : weights) weight /= divisor;
  return weights;
}

Weights quantised(const Reals& weights, int bits) {
  Weights whole;
  for (const double weight : weights) whole.push_back(std::llround(std::ldexp(weight, bits)));
  return whole;
}

/// The largest error that the fixed-point weights can cause in a sum.
double worst_error(Reals real, const Weights& fixed, int bits) {
  for (std::size_t i = 0; i < real.size(); ++i) {
    real[i] -= std::ldexp(static_cast<double>(fixed[i]), -bits);
  }
  return 255 * swing(real);
}

/// The row through the heaviest weight, and what multiple of it each row is if the kernel is
/// separable. `unit` gives the number to divide that row by.
template <class Unit>
std::pair<Reals, Reals> factors(const Kernel<double>& kernel, Unit unit) {
  const auto pivot = static_cast<int>(heaviest(kernel.weights) - kernel.weights.begin());
  const int pivot_x = pivot % kernel.size.width;
  const auto first = kernel.weights.begin() + (pivot - pivot_x);
  Reals row(first, first + kernel.size.width);
  row = divided(row, unit(row));
  Reals column(kernel.size.height);
  for (int y = 0; y < kernel.size.height; ++y) column[y] = kernel.at(pivot_x, y) / row[pivot_x];
  return {row, column};
}

bool may_gain_from_passes(const Kernel<double>& kernel) {
  return kernel.size != Size{3, 3} && magnitude(kernel.weights) > 0;
}

bool fits_column_pass(const Weights& column) {
  return std::abs(*heaviest(column)) <= max_pass_weight &&
         magnitude(column) <= max_column_magnitude;
}

/// `unit` is the sum that stands for one grey level.
LinearFilter with_rounding(LinearFilter filter, double unit, double offset) {
  const Weights& weights = filter.kernel.weights;
  const int shift = filter.passes ? filter.passes->row_shift : 0;
  const std::int64_t grey = (neutral_chroma * std::reduce(weights.begin(), weights.end())) >> shift;
  filter.max_sum =
      shift > 0 ? max_row_sum * magnitude(filter.passes->column) : 255 * swing(weights);
  filter.luma = Rounding::nearest(0, unit, offset);
  filter.chroma = Rounding::nearest(grey, unit, neutral_chroma);
  return filter;
}

std::optional<Passes> exact_passes(const Kernel<double>& kernel) {
  if (!may_gain_from_passes(kernel)) return std::nullopt;
  const auto [row, column] = factors(kernel, [](const Reals& weights) {
    std::int64_t common = 0;
    for (const std::int64_t weight : quantised(weights, 0)) common = std::gcd(common, weight);
    return static_cast<double>(common);
  });
  Passes passes{quantised(row, 0), quantised(column, 0)};
  if (255 * swing(passes.row) > max_row_sum || !fits_column_pass(passes.column) ||
      outer_product(passes.row, passes.column).weights != quantised(kernel.weights, 0)) {
    return std::nullopt;
  }
  return passes;
}

std::optional<LinearFilter> fixed_point_passes(const Kernel<double>& kernel, double offset) {
  if (!may_gain_from_passes(kernel)) return std::nullopt;
  const auto [row, column] = factors(kernel, swing<double>);
  int column_bits = 20;
  while (!fits_column_pass(quantised(column, column_bits))) --column_bits;

  const Passes passes{quantised(row, row_bits), quantised(column, column_bits), row_shift};
  const auto product = outer_product(passes.row, passes.column);
  const int bits = row_bits + column_bits;
  const double row_rounding = std::ldexp(0.5, row_shift - row_bits) * magnitude(column);
  if (worst_error(kernel.weights, product.weights, bits) + row_rounding > max_error) {
    return std::nullopt;
  }
  return with_rounding({product, passes}, std::ldexp(1, bits - row_shift), offset);
}

/// Takes the fewest bits that will do, since a GPU's time grows with the bytes of a weight.
LinearFilter fixed_point(const Kernel<double>& kernel, double offset) {
  for (int bits = 0;; ++bits) {
    const Weights weights = quantised(kernel.weights, bits);
    if (worst_error(kernel.weights, weights, bits) <= max_error) {
      return with_rounding({{kernel.size, weights}}, std::ldexp(1, bits), offset);
    }
  }
}

}  // namespace

bool LinearFilter::accepts(const Convolve& convolve) {
  const Reals& weights = convolve.kernel.weights;
  return convolve.has_whole_weights() ||
         std::abs(*heaviest(weights) / convolve.divisor) <= max_fractional_gain;
}

LinearFilter LinearFilter::of(const Convolve& convolve) {
  const auto& [size, weights] = convolve.kernel;
  if (convolve.has_whole_weights()) {
    return with_rounding({{size, quantised(weights, 0)}, exact_passes(convolve.kernel)},
                         convolve.divisor, convolve.offset);
  }
  const Kernel<double> kernel{size, divided(weights, convolve.divisor)};
  if (const auto separable = fixed_point_passes(kernel, convolve.offset)) return *separable;
  return fixed_point(kernel, convolve.offset);
}

}  // namespace cutwater
