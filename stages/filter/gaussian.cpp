#include "stages/filter/gaussian.hpp"

#include <cmath>
#include <numeric>

#include "core/settings/values.hpp"
#include "stages/filter/convolve.hpp"

namespace cutwater {
namespace {

/// The weights along one direction, in proportion.
std::vector<double> bell(int taps, double sigma) {
  if (sigma == 0) {
    if (taps == 3) return {1, 2, 1};
    if (taps == 5) return {1, 4, 6, 4, 1};
    if (taps == 7) return {2, 7, 14, 18, 14, 7, 2};
    // As whole numbers these would have to be exact, which is too much for two 16-bit passes.
    if (taps == 9) return {0.4, 1.3, 3.0, 5.1, 6.0, 5.1, 3.0, 1.3, 0.4};
    sigma = 0.15 * taps + 0.35;
  }
  std::vector<double> weights;
  for (int x = -(taps / 2); x <= taps / 2; ++x) {
    const double deviations = x / sigma;
    weights.push_back(std::exp(-deviations * deviations / 2));
  }
  return weights;
}

}  // namespace

Convolve Gaussian::as_convolve() const {
  const Kernel<double> kernel = outer_product(bell(size.width, sigma), bell(size.height, sigma));
  return {.kernel = kernel,
          .divisor = std::reduce(kernel.weights.begin(), kernel.weights.end()),
          .planes = planes};
}

Gaussian Gaussian::read(const Setting& setting) {
  setting.allow_keys({"size", "sigma", "planes"});
  Gaussian gaussian{.planes = read_plane_choice(setting)};
  if (const auto size = setting.find("size")) gaussian.size = read_window(*size);
  if (const auto sigma = setting.find("sigma")) gaussian.sigma = sigma->number(0, 1000);
  return gaussian;
}

}  // namespace cutwater
