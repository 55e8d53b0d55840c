#pragma once

#include "core/base/time.hpp"
#include "stages/restore/solver/vector.hpp"

namespace cutwater::solver {

/// What a pass over a vector finds: a sum, and the largest of some magnitudes.
struct alignas(8) Tally {
  float sum;
  float peak;
};

CUTWATER_PORTABLE Tally operator+(Tally a, Tally b) {
  return {a.sum + b.sum, larger(a.peak, b.peak)};
}

/// A team is the set of threads that runs a solve: this one thread, or the many of a `gpu::Team`.
///
/// Solvers are plain sequential code that spends its time in the team's two kinds of pass. Every
/// member runs all of that code, gets the same tallies and so takes the same branches. A pass
/// calls `op(x, y)` once for every position, in no particular order, and sees all that earlier
/// passes wrote. Nothing is written outside a pass.
struct SerialTeam {
  Clock::time_point deadline = Clock::time_point::max();

  bool out_of_time() const { return Clock::now() > deadline; }

  template <class Op>
  void for_each(Size size, Op op) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) op(x, y);
    }
  }

  /// Adds up what `op` returns, in an order that is the same each time.
  template <class Op>
  Tally tally(Size size, Op op) {
    Tally total{};
    for (int y = 0; y < size.height; ++y) {
      Tally row{};  // One running sum would lose precision.
      for (int x = 0; x < size.width; ++x) row = row + op(x, y);
      total = total + row;
    }
    return total;
  }
};

}  // namespace cutwater::solver
