#include "stages/restore/solver/blur.hpp"

namespace cutwater::solver {

std::vector<Quad> Blur::table_of(const Kernel<double>& kernel) {
  const int width = kernel.size.width;
  const int height = kernel.size.height;
  // In the transpose, the weight at (x, y) is the flipped kernel's, and at an edge also those
  // further in from it.
  const auto transposed = [&](int edges, int x, int y) {
    double sum = 0;
    for (int j = edges & bottom ? 0 : y; j <= (edges & top ? height - 1 : y); ++j) {
      for (int i = edges & right ? 0 : x; i <= (edges & left ? width - 1 : x); ++i) {
        sum += kernel.at(width - 1 - i, height - 1 - j);
      }
    }
    return sum;
  };

  const Blur layout(kernel.size, nullptr);
  std::vector<Quad> table((forward + 1) * height * layout.row_quads_);
  for (int index = 0; index <= forward; ++index) {
    for (int y = 0; y < height; ++y) {
      Quad* row = &table[(index * height + y) * layout.row_quads_];
      for (int x = 0; x < width; ++x) {
        const int place = 4 * layout.lead_ - width / 2 + x;
        row[place / 4].at[place % 4] = index == forward ? kernel.at(x, y) : transposed(index, x, y);
      }
    }
  }
  return table;
}

}  // namespace cutwater::solver
