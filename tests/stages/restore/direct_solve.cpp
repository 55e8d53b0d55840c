#include "tests/stages/restore/direct_solve.hpp"

#include <stdexcept>

#include <Eigen/SparseCholesky>

namespace cutwater::test {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

Sparse square_matrix(const Matrix& entries, Eigen::Index side) {
  std::vector<Eigen::Triplet<double>> triplets;
  for (const auto& [row, column, value] : entries) triplets.emplace_back(row, column, value);
  Sparse matrix(side, side);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

Eigen::VectorXd column_of(const std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), std::ssize(values));
}

/// Solves (A + shift I) x = b.
std::vector<double> solve(const Sparse& a, double shift, const Eigen::VectorXd& b) {
  Eigen::SimplicialLDLT<Sparse> factors;
  factors.setShift(shift).compute(a);
  if (factors.info() != Eigen::Success) throw std::runtime_error("the matrix is singular");
  const Eigen::VectorXd x = factors.solve(b);
  return {x.begin(), x.end()};
}

}  // namespace

std::vector<double> solve_directly(const Matrix& a, const std::vector<double>& b) {
  return solve(square_matrix(a, std::ssize(b)), 0, column_of(b));
}

std::vector<double> solve_damped(const Matrix& k, const std::vector<double>& picture,
                                 double damping) {
  const Eigen::VectorXd y = column_of(picture);
  const Sparse blur = square_matrix(k, y.size());
  const Sparse transpose = blur.transpose();
  return solve(transpose * blur, damping, transpose * y + damping * y);
}

}  // namespace cutwater::test
