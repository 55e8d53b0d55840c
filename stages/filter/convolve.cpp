#include "stages/filter/convolve.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/settings/setting.hpp"
#include "stages/common/kernel.hpp"
#include "stages/filter/linear_filter.hpp"

namespace cutwater {
namespace {

constexpr double min_divisor = 1e-12;
constexpr double max_divisor = 1e12;
constexpr double max_offset = 65535;

double default_divisor(const Kernel<double>& kernel) {
  double sum = 0;
  double magnitude = 0;
  for (const double weight : kernel.weights) {
    sum += weight;
    magnitude += std::abs(weight);
  }
  // 0.1 + 0.2 - 0.3 is 0 as written, though not in binary.
  return std::abs(sum) <= 1e-13 * magnitude ? 1 : sum;
}

double read_divisor(const Setting& setting) {
  const double divisor = setting.number(-max_divisor, max_divisor);
  if (std::abs(divisor) < min_divisor) {
    setting.fail("the divisor must not be 0; leave it out to divide by the kernel's sum");
  }
  return divisor;
}

}  // namespace

bool Convolve::has_whole_weights() const {
  return std::ranges::all_of(kernel.weights,
                             [](double weight) { return weight == std::round(weight); });
}

Convolve Convolve::read(const Setting& setting) {
  setting.allow_keys({"kernel", "rgb_kernel", "divisor", "offset", "planes"});
  Convolve convolve{.kernel = read_kernel(setting.require("kernel")),
                    .planes = read_plane_choice(setting)};
  const auto divisor = setting.find("divisor");
  convolve.divisor = divisor ? read_divisor(*divisor) : default_divisor(convolve.kernel);
  if (const auto offset = setting.find("offset")) {
    convolve.offset = offset->number(-max_offset, max_offset);
  }
  if (!LinearFilter::accepts(convolve)) {
    setting.fail(fmt::format(
        "fractional weights may be at most {} times the divisor, which is {:g}; set `divisor`",
        LinearFilter::max_fractional_gain, convolve.divisor));
  }
  return convolve;
}

}  // namespace cutwater
