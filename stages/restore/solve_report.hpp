#pragma once

#include <algorithm>
#include <string_view>

#include "stages/restore/solver/conjugate_gradients.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// Leaves a job's outcome where `report_solves` finds it.
template <class Team>
CUTWATER_PORTABLE void record(Team& team, solver::Convergence outcome, solver::Convergence* to) {
  team.for_each({1, 1}, [&](int /*x*/, int /*y*/) { *to = outcome; });
}

/// Adds the outcomes of a stage's jobs to the frame, as one solve.
inline void report_solves(StepContext& context, std::string_view stage,
                          const solver::Convergence* outcomes, std::size_t count = 1) {
  context.read_back<solver::Convergence>(
      outcomes, count, [stage](std::span<const solver::Convergence> each, Frame& frame) {
        Solve& all = frame.solves.emplace_back(Solve{stage});
        for (const auto [iterations, converged] : each) {
          all.iterations = std::max(all.iterations, iterations);
          all.converged &= converged;
        }
      });
}

}  // namespace cutwater
