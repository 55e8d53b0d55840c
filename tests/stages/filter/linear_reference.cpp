#include "tests/stages/filter/linear_reference.hpp"

#include <algorithm>
#include <cmath>

namespace cutwater::test {

long double PlainCorrelation::real(Plane plane, int x, int y, int centre) const {
  double sum = 0;
  int sample_y = y - static_cast<int>(kernel.size() / 2);
  for (const auto& row : kernel) {
    int sample_x = x - static_cast<int>(row.size() / 2);
    for (const double weight : row) sum += weight * (plane.clamped(sample_x++, sample_y) - centre);
    ++sample_y;
  }
  return static_cast<long double>(sum) / divisor + (centre == 0 ? offset : centre);
}

Outcome PlainCorrelation::operator()(const Picture& picture) const {
  const auto filtered = [&](Plane plane, int centre) {
    return paint(plane.size(), [&](int x, int y) {
      return static_cast<int>(std::clamp(real(plane, x, y, centre) + 0.5L, 0.0L, 255.0L));
    });
  };
  Picture result = picture;
  result.y = filtered(picture.y, 0);
  if (luma_only) return {result};
  result.cb = filtered(picture.cb, 128);
  result.cr = filtered(picture.cr, 128);
  return {result};
}

double sum_of(const Rows& kernel) {
  double sum = 0;
  for (const auto& row : kernel) {
    for (const double weight : row) sum += weight;
  }
  return sum;
}

Rows product_of(const std::vector<double>& row, const std::vector<double>& column) {
  Rows kernel(column.size(), row);
  for (std::size_t y = 0; y < column.size(); ++y) {
    for (double& weight : kernel[y]) weight *= column[y];
  }
  return kernel;
}

}  // namespace cutwater::test
