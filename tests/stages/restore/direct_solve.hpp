#pragma once

#include <vector>

/// Sparse Cholesky factorisations in double precision, which share no code with the solvers.
namespace cutwater::test {

/// Entries at the same place add up.
struct MatrixEntry {
  int row, column;
  double value;
};

using Matrix = std::vector<MatrixEntry>;

/// The x with A x = b, for a symmetric positive definite A.
std::vector<double> solve_directly(const Matrix& a, const std::vector<double>& b);

/// The x with (K'K + damping I) x = K' picture + damping picture.
std::vector<double> solve_damped(const Matrix& k, const std::vector<double>& picture,
                                 double damping);

}  // namespace cutwater::test
