#pragma once

#include <algorithm>
#include <cmath>

#include "stages/restore/solver/conjugate_gradients.hpp"
#include "stages/restore/solver/five_point.hpp"

/// Time steps for du/dt = div(g grad u), with nothing flowing over the border. The conductance g
/// between two neighbours is `law(gradient)`, at most 1, of their difference after a 3x3 binomial
/// blur.
namespace cutwater::solver {

/// Equal steps that add up to a time.
struct Schedule {
  int steps;
  float length;

  /// Up to 1/4 a step makes each value a mean of old ones, but only a shorter one damps a
  /// checkerboard, which `law` cannot see through the blur.
  static Schedule for_explicit(double time) { return divide(time, std::ceil(time * 5)); }

  /// Any length is stable, but conductances grow stale in a long step.
  static Schedule for_implicit(double time) { return divide(time, std::min(std::ceil(time), 8.0)); }

 private:
  static Schedule divide(double time, double steps) {
    return {static_cast<int>(steps), static_cast<float>(time / steps)};
  }
};

/// A square of four quads and its surroundings, which a GPU thread holds in registers. Methods
/// count from the square's first element.
template <class Law>
class QuadPatch {
 public:
  static constexpr int side = 4;

  CUTWATER_PORTABLE QuadPatch(Vector u, int column, int row, Law law) : law_(law) {
    float across[side + 4][side + 2];
    CUTWATER_UNROLL
    for (int j = 0; j < side + 4; ++j) {
      load_row(u, column, clamp(side * row + j - 2, 0, u.height - 1), values_[j]);
      CUTWATER_UNROLL
      for (int i = 0; i < side + 2; ++i) {
        across[j][i] = values_[j][i] + 2 * values_[j][i + 1] + values_[j][i + 2];
      }
    }
    CUTWATER_UNROLL
    for (int j = 0; j < side + 2; ++j) {
      CUTWATER_UNROLL
      for (int i = 0; i < side + 2; ++i) {
        blurred_[j][i] = (across[j][i] + 2 * across[j + 1][i] + across[j + 2][i]) / 16;
      }
    }
  }

  /// The border repeats the edge.
  CUTWATER_PORTABLE float value(int x, int y) const { return values_[y + 2][x + 2]; }

  /// The conductances from an element to its next neighbours.
  CUTWATER_PORTABLE float east(int x, int y) const {
    return law_(blurred_[y + 1][x + 2] - blurred_[y + 1][x + 1]);
  }
  CUTWATER_PORTABLE float south(int x, int y) const {
    return law_(blurred_[y + 2][x + 1] - blurred_[y + 1][x + 1]);
  }

  /// du/dt.
  CUTWATER_PORTABLE float rate(int x, int y) const {
    const auto from_east = [&](int i) { return east(i, y) * (value(i + 1, y) - value(i, y)); };
    const auto from_south = [&](int j) { return south(x, j) * (value(x, j + 1) - value(x, j)); };
    return (from_east(x) - from_east(x - 1)) + (from_south(y) - from_south(y - 1));
  }

 private:
  /// Without a branch, so that a GPU has the loads of all rows in flight at once.
  CUTWATER_PORTABLE static void load_row(Vector u, int column, int y, float (&row)[side + 4]) {
    const int x = 4 * column;
    const Quad middle = quad(u, column, y);
    CUTWATER_UNROLL
    for (int i = 0; i < 2; ++i) {
      row[i] = u.at(std::max(x - 2 + i, 0), y);
      row[6 + i] = u.at(std::min(x + 4 + i, u.width - 1), y);
    }
    CUTWATER_UNROLL
    for (int i = 0; i < 4; ++i) row[2 + i] = x + i < u.width ? middle.at[i] : row[6];
  }

  float values_[side + 4][side + 4];
  float blurred_[side + 2][side + 2];
  Law law_;
};

constexpr Size patches(Size size) { return tiles(size, 4, 4); }

/// Calls `op(patch, j, column, y)` for each quad of `u`, which is row `j` of its patch.
template <class Team, class Law, class Op>
CUTWATER_PORTABLE void for_each_patch_row(Team& team, Vector u, Law law, Op op) {
  team.for_each(patches(u.size()), [&](int column, int row) {
    const QuadPatch patch(u, column, row, law);
    CUTWATER_UNROLL
    for (int j = 0; j < patch.side; ++j) {
      if (const int y = patch.side * row + j; y < u.height) op(patch, j, column, y);
    }
  });
}

/// Forward Euler. Returns whichever of the two vectors holds the result.
template <class Team, class Law>
CUTWATER_PORTABLE Vector explicit_steps(Team& team, Law law, Schedule schedule, Vector u,
                                        Vector spare) {
  for (int step = 0; step < schedule.steps; ++step) {
    const Vector next = spare;
    for_each_patch_row(team, u, law, [&](const QuadPatch<Law>& patch, int j, int column, int y) {
      quad(next, column, y) =
          lanes([&](int i) { return patch.value(i, j) + schedule.length * patch.rate(i, j); });
    });
    spare = u;
    u = next;
  }
  return u;
}

/// The vectors that implicit steps work in.
struct ImplicitScratch {
  FivePoint matrix;
  Vector residual, direction;
};

/// Sets `matrix` to I - `length` div(g grad), with the conductances of `u`.
template <class Team, class Law>
CUTWATER_PORTABLE void assemble(Team& team, Law law, float length, Vector u, FivePoint matrix) {
  for_each_patch_row(team, u, law, [&](const QuadPatch<Law>& patch, int j, int column, int y) {
    const auto east = [&](int i) {
      const int x = 4 * column + i;
      return x >= 0 && x + 1 < u.width ? length * patch.east(i, j) : 0.0F;
    };
    const auto south = [&](int i, int up) {
      const bool inside = y >= up && y - up + 1 < u.height && 4 * column + i < u.width;
      return inside ? length * patch.south(i, j - up) : 0.0F;
    };
    quad(matrix.east, column, y) = lanes(east);
    quad(matrix.south, column, y) = lanes([&](int i) { return south(i, 0); });
    quad(matrix.diagonal, column, y) =
        lanes([&](int i) { return 1 + east(i - 1) + east(i) + south(i, 1) + south(i, 0); });
  });
}

/// Backward Euler, with the conductances from the start of each step. `stopping` is for one step.
template <class Team, class Law>
CUTWATER_PORTABLE Convergence implicit_steps(Team& team, Law law, Schedule schedule, Vector u,
                                             const ImplicitScratch& scratch, Stopping stopping) {
  const FivePoint& matrix = scratch.matrix;
  // The old values are both the right-hand side and the first guess.
  const auto first_residual = [&](int column, int y) {
    return quad(u, column, y) - matrix.times(u, column, y);
  };
  Convergence outcome;
  for (int step = 0; step < schedule.steps; ++step) {
    assemble(team, law, schedule.length, u, matrix);
    outcome = outcome + conjugate_gradients(team, matrix, Jacobi{scratch.residual, matrix.diagonal},
                                            u, scratch.direction, first_residual, stopping);
  }
  return outcome;
}

}  // namespace cutwater::solver
