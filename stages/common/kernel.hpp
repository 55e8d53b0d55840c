#pragma once

#include <vector>

#include "core/picture/geometry.hpp"
#include "stages/common/kernel.hpp"

namespace cutwater {

/// The longest side of a kernel.
inline constexpr int max_kernel_side = 31;

/// The weights of a correlation, row by row. Both sides are odd.
template <class Weight>
struct Kernel {
  Size size;
  std::vector<Weight> weights;

  Weight at(int x, int y) const { return weights[y * size.width + x]; }
  bool operator==(const Kernel&) const = default;
};

template <class Weight>
Kernel<Weight> outer_product(const std::vector<Weight>& row, const std::vector<Weight>& column) {
  Kernel<Weight> kernel{{static_cast<int>(row.size()), static_cast<int>(column.size())}, {}};
  for (const Weight down : column) {
    for (const Weight across : row) kernel.weights.push_back(down * across);
  }
  return kernel;
}

class Setting;

/// A list of rows, with both sides odd and weights within ±10^9.
Kernel<double> read_kernel(const Setting& setting);

}  // namespace cutwater
