#pragma once

#include <vector>

#include "tests/stages/harness.hpp"

namespace cutwater::test {

using Rows = std::vector<std::vector<double>>;

/// A correlation as the manual states it, in extended precision.
struct PlainCorrelation {
  Rows kernel;
  double divisor = 1;
  double offset = 0;
  bool luma_only = false;

  /// The result before rounding, of samples centred on `centre`.
  long double real(Plane plane, int x, int y, int centre = 0) const;
  Outcome operator()(const Picture& picture) const;
};

double sum_of(const Rows& kernel);
Rows product_of(const std::vector<double>& row, const std::vector<double>& column);

/// More than one tile of the GPU's kernels each way, yet quick for a 31x31 reference.
inline constexpr Size two_tiles{141, 70};

}  // namespace cutwater::test
