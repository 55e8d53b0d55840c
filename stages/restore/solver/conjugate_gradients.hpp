#pragma once

#include <limits>

#include "stages/restore/solver/stopping.hpp"
#include "stages/restore/solver/team.hpp"

namespace cutwater::solver {

/// The result of a solve. Those of consecutive solves can be added.
struct Convergence {
  int iterations = 0;
  bool converged = true;
};

CUTWATER_PORTABLE Convergence operator+(Convergence a, Convergence b) {
  return {a.iterations + b.iterations, a.converged && b.converged};
}

/// Improves `x` as a solution of A x = b, for a symmetric positive definite A. Every iteration
/// lowers the error in the norm of A, so the last `x` is the best one, converged or not.
///
/// `first_residual(column, y)` gives b - A x for the `x` that is passed in. `p` is scratch.
///
/// A p is never stored. The matrix offers
///   `curvature(team, p)`: p . A p, and after that
///   `times(p, column, y)`: a quad of A p.
/// The preconditioner M holds the `residual` r, so that it can update r in a pass of its own:
///   `update(team, residual)`: sets each quad of r to `residual(column, y)`. Returns r . M r as
///       the sum, and as the peak an estimate of the largest error in x. After that,
///   `correction(column, y)`: a quad of M r.
template <class Team, class Matrix, class Preconditioner, class Residual>
CUTWATER_PORTABLE Convergence conjugate_gradients(Team& team, const Matrix& matrix,
                                                  const Preconditioner& preconditioner, Vector x,
                                                  Vector p, Residual first_residual,
                                                  Stopping stopping) {
  const Size size = quads(x.size());
  const auto tolerance = static_cast<float>(stopping.tolerance);

  Tally progress = preconditioner.update(team, first_residual);
  team.for_each(
      size, [&](int column, int y) { quad(p, column, y) = preconditioner.correction(column, y); });

  int iterations = 0;
  for (; progress.peak > tolerance && iterations < stopping.max_iterations; ++iterations) {
    if (team.out_of_time()) break;
    const float curvature = matrix.curvature(team, p);
    // Chasing a tolerance beyond single precision ends here, before it can divide 0 by 0.
    const bool can_go_on = curvature >= std::numeric_limits<float>::min() && progress.sum > 0;
    if (!can_go_on) break;
    const float alpha = progress.sum / curvature;

    const Tally next = preconditioner.update(team, [&](int column, int y) {
      return quad(preconditioner.residual, column, y) - alpha * matrix.times(p, column, y);
    });
    const float beta = next.sum / progress.sum;
    progress = next;

    team.for_each(size, [&](int column, int y) {
      const Quad direction = quad(p, column, y);
      const Quad improved = quad(x, column, y) + alpha * direction;
      quad(p, column, y) = preconditioner.correction(column, y) + beta * direction;
      quad(x, column, y) = improved;
    });
  }
  return {iterations, progress.peak <= tolerance};
}

/// No preconditioner, for a matrix whose diagonal is the same all along anyway.
struct Unpreconditioned {
  Vector residual;
  float error_per_residual;  ///< One over the matrix's least eigenvalue.

  template <class Team, class Residual>
  CUTWATER_PORTABLE Tally update(Team& team, Residual new_residual) const {
    const Tally found = team.tally(quads(residual.size()), [&](int column, int y) {
      const Quad r = quad(residual, column, y) = new_residual(column, y);
      return Tally{dot(r, r), peak(r)};
    });
    return {found.sum, found.peak * error_per_residual};
  }

  CUTWATER_PORTABLE Quad correction(int column, int y) const { return quad(residual, column, y); }
};

}  // namespace cutwater::solver
