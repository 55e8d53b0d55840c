#pragma once

#include <type_traits>

#include "stages/segment/costs.hpp"

/// Runs an op for every cell, in a way that a CPU's compiler can vectorise along the rows.
///
/// Such an op has `operator()(Column x, int y)` for both kinds of column below. If `for_each_cell`
/// is given a `condition`, a flag in the back end's memory, it does nothing while that is false.
///
/// To stay vectorised, an op must load and store the same for every cell, and choose
/// between values rather than between paths. It reads no other cell of a grid that it writes.
namespace cutwater::motion {

/// How many columns to either side an op may look.
inline constexpr int column_reach = 4;

/// A column whose neighbours may lie outside the grid, where the edge repeats.
struct AnyColumn {
  int x, width;

  constexpr operator int() const { return x; }  // NOLINT(google-explicit-constructor)
  constexpr int beside(int offset) const { return clamp(x + offset, 0, width - 1); }
};

/// A column that is at least `column_reach` from both edges.
struct InnerColumn {
  int x;

  constexpr operator int() const { return x; }  // NOLINT(google-explicit-constructor)
  constexpr int beside(int offset) const { return x + offset; }
};

/// Calls `visit(i, x, y)` for a 3x3 block of cells `pitch` apart. The border repeats the edge.
template <class Column, class Visit>
CUTWATER_PORTABLE void around(Column x, int y, int height, int pitch, const Visit& visit) {
  const auto visit_row = [&](int first, int row) {
    visit(first, x.beside(-pitch), row);
    visit(first + 1, x.beside(0), row);
    visit(first + 2, x.beside(pitch), row);
  };
  visit_row(0, larger(y - pitch, 0));
  visit_row(3, y);
  visit_row(6, smaller(y + pitch, height - 1));
}

/// `dividend / divisor`, for a dividend from 0 to 2^20. Neither a CPU's vectors nor a GPU can
/// divide integers, but in that range floats give exactly the same.
CUTWATER_PORTABLE constexpr int quotient(int dividend, int divisor) {
#ifdef __CUDA_ARCH__
  // The quick division errs by at most 2 ulp. Adding a half keeps the true quotient further than
  // that from every whole number.
  if (!std::is_constant_evaluated()) {
    return static_cast<int>(
        __fdividef(static_cast<float>(dividend) + 0.5F, static_cast<float>(divisor)));
  }
#endif
  return static_cast<int>(static_cast<float>(dividend) / static_cast<float>(divisor));
}

/// `dividend / Divisor`, for a dividend of either sign below 2^24.
template <int Divisor>
constexpr int divided_by(int dividend) {
#ifdef __CUDA_ARCH__
  return dividend / Divisor;
#else
  return static_cast<int>(static_cast<float>(dividend) / Divisor);
#endif
}

/// `condition ? a : b`. When one condition chooses several values, GCC makes branches of the plain
/// form, which it then cannot vectorise.
constexpr int choose(bool condition, int a, int b) {
  return b ^ ((a ^ b) & -static_cast<int>(condition));
}

constexpr int ninth(int sum) { return divided_by<9>(sum); }

/// Calls `visit(x, y, counts)` for each position of a grid within `Reach` of (x, y). A GPU also
/// visits some at the edge again, with `counts` false. That way it has no branch between the loads,
/// and waits for all of them at once.
template <int Reach, class Visit>
CUTWATER_PORTABLE void for_each_near(Size size, int x, int y, const Visit& visit) {
#ifdef __CUDA_ARCH__
  CUTWATER_UNROLL
  for (int i = 0; i < (2 * Reach + 1) * (2 * Reach + 1); ++i) {
    const int column = x + i % (2 * Reach + 1) - Reach, row = y + i / (2 * Reach + 1) - Reach;
    const bool inside = (column >= 0) & (column < size.width) & (row >= 0) & (row < size.height);
    visit(clamp(column, 0, size.width - 1), clamp(row, 0, size.height - 1), inside);
  }
#else
  for (int row = larger(y - Reach, 0); row <= smaller(y + Reach, size.height - 1); ++row) {
    for (int column = larger(x - Reach, 0); column <= smaller(x + Reach, size.width - 1);
         ++column) {
      visit(column, row, true);
    }
  }
#endif
}

#ifdef __CUDACC__

template <class Op>
struct OneCell {
  Op op;
  int width;
  const bool* condition;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    if (condition == nullptr || *condition) op(AnyColumn{x, width}, y);
  }
};

template <class Context, class Op>
void for_each_cell(Context& context, Size size, const Op& op, const bool* condition = nullptr) {
  context.for_each(size, OneCell<Op>{op, size.width, condition});
}

#else

template <class Op>
struct RowOfCells {
  Op op;
  int width;
  const bool* condition;

  void operator()(int /*x*/, int y) const {
    if (condition != nullptr && !*condition) return;
    const int inner_end = width - column_reach;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int x = column_reach; x < inner_end; ++x) op(InnerColumn{x}, y);
    // One loop for both edges, so that the op's code is not there a third time.
    for (int x = 0; x < width; x = x + 1 == column_reach ? larger(x + 1, inner_end) : x + 1) {
      op(AnyColumn{x, width}, y);
    }
  }
};

template <class Context, class Op>
void for_each_cell(Context& context, Size size, const Op& op, const bool* condition = nullptr) {
  context.for_each({1, size.height}, RowOfCells<Op>{op, size.width, condition});
}

#endif

}  // namespace cutwater::motion
