#pragma once

#include <algorithm>

#include "stages/restore/solver/team.hpp"

namespace cutwater::solver {

/// A symmetric matrix that links each element to its four neighbours.
///
/// `east` and `south` are the strengths of those links: the matrix's entries, negated. Links that
/// would leave the grid are 0. Padding elements, such as those that fill a row's last quad, have no
/// links and a diagonal of 1.
struct FivePoint {
  Vector diagonal, east, south;

  CUTWATER_PORTABLE Quad times(Vector p, int column, int y) const {
    // Indices stay inside the grid. Where that finds a wrong neighbour, the link is 0.
    const int before = std::max(4 * column - 1, 0);
    const int after = std::min(4 * column + 4, p.width - 1);
    const int above = std::max(y - 1, 0);
    const int below = std::min(y + 1, p.height - 1);

    const Quad here = quad(p, column, y);
    const Quad to_east = quad(east, column, y);
    const Quad to_west = straddle<3>({0, 0, 0, column > 0 ? east.at(before, y) : 0}, to_east);
    const Quad to_north = y > 0 ? quad(south, column, above) : Quad{};
    return quad(diagonal, column, y) * here -
           to_west * straddle<3>({0, 0, 0, p.at(before, y)}, here) -
           to_east * straddle<1>(here, {p.at(after, y), 0, 0, 0}) -
           to_north * quad(p, column, above) - quad(south, column, y) * quad(p, column, below);
  }

  template <class Team>
  CUTWATER_PORTABLE float curvature(Team& team, Vector p) const {
    const auto term = [&](int column, int y) {
      return Tally{dot(quad(p, column, y), times(p, column, y))};
    };
    return team.tally(quads(p.size()), term).sum;
  }
};

/// Preconditions by the diagonal. It is for matrices whose diagonal exceeds each row's links by 1
/// or more: no error is then larger than the largest residual.
struct Jacobi {
  Vector residual, diagonal;

  template <class Team, class Residual>
  CUTWATER_PORTABLE Tally update(Team& team, Residual new_residual) const {
    return team.tally(quads(residual.size()), [&](int column, int y) {
      const Quad r = new_residual(column, y);
      const Tally found{dot(r, scaled(r, column, y)), peak(r)};
      quad(residual, column, y) = r;
      return found;
    });
  }

  CUTWATER_PORTABLE Quad correction(int column, int y) const {
    return scaled(quad(residual, column, y), column, y);
  }

  CUTWATER_PORTABLE Quad scaled(Quad r, int column, int y) const {
    const Quad divisors = quad(diagonal, column, y);
    return lanes([&](int i) { return quotient(r.at[i], divisors.at[i]); });
  }
};

}  // namespace cutwater::solver
