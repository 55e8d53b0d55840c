#pragma once

#include "cpu/engine/context.hpp"
#include "stages/restore/solver/team.hpp"

namespace cutwater::cpu {

/// Flattened, because the solvers' small functions and lambdas only vanish if all are inlined.
template <class Job>
[[gnu::flatten]] void Context::solve(const std::vector<Job>& jobs) {
  solver::SerialTeam team{deadline_};
  for (const Job& job : jobs) job(team);
}

}  // namespace cutwater::cpu
