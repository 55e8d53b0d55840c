#include "core/stages/convolve.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/settings/setting.hpp"
#include "core/stages/linear_filter.hpp"

namespace cutwater {
namespace {

constexpr double max_weight = 1e9;
constexpr double min_divisor = 1e-12;
constexpr double max_divisor = 1e12;
constexpr double max_offset = 65535;

int odd_side(const Setting& list, std::string_view of_what) {
  const std::size_t count = list.items().size();
  if (count % 2 == 0 || count > max_kernel_side) {
    list.fail(fmt::format("a kernel needs an odd number of {}, from 1 to {}, but this has {}",
                          of_what, max_kernel_side, count));
  }
  return static_cast<int>(count);
}

Kernel<double> read_kernel(const Setting& setting) {
  constexpr std::string_view form =
      "a kernel is a list of rows, such as [[0, -1, 0], [-1, 5, -1], [0, -1, 0]] or [[1, 2, 1]]";
  if (!setting.is_list()) setting.fail(form);

  Kernel<double> kernel;
  for (const Setting& row : setting.items()) {
    if (!row.is_list()) row.fail(form);
    const std::vector<Setting> weights = row.items();
    if (kernel.weights.empty()) kernel.size.width = odd_side(row, "columns");
    if (std::ssize(weights) != kernel.size.width) {
      row.fail(
          fmt::format("a kernel's rows must be equally long: the first has {} weights, this {}",
                      kernel.size.width, weights.size()));
    }
    for (const Setting& weight : weights) {
      kernel.weights.push_back(weight.number(-max_weight, max_weight));
    }
  }
  kernel.size.height = odd_side(setting, "rows");
  return kernel;
}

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
