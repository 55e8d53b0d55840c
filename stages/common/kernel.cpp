#include "stages/common/kernel.hpp"

#include <fmt/core.h>

#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

constexpr double max_weight = 1e9;

int odd_side(const Setting& list, std::string_view of_what) {
  const std::size_t count = list.items().size();
  if (count % 2 == 0 || count > max_kernel_side) {
    list.fail(fmt::format("a kernel needs an odd number of {}, from 1 to {}, but this has {}",
                          of_what, max_kernel_side, count));
  }
  return static_cast<int>(count);
}

}  // namespace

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

}  // namespace cutwater
