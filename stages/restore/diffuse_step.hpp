#pragma once

#include <vector>

#include "stages/restore/diffuse.hpp"
#include "stages/restore/solve_report.hpp"
#include "stages/restore/solver/diffusion.hpp"

namespace cutwater {

/// 1 / (1 + (gradient / edge)^2).
struct PeronaMalik {
  float per_edge_squared;

  CUTWATER_PORTABLE float operator()(float gradient) const {
    return solver::quotient(1, 1 + gradient * gradient * per_edge_squared);
  }
};

struct DiffuseExplicitly {
  static constexpr int block_threads = 512;

  Plane from, to;
  PeronaMalik law;
  solver::Schedule schedule;
  solver::Vector u, spare;

  Size widest_pass() const { return solver::patches(u.size()); }

  template <class Team>
  CUTWATER_PORTABLE void operator()(Team& team) const {
    solver::read_plane(team, from, u);
    solver::write_plane(team, solver::explicit_steps(team, law, schedule, u, spare), to);
  }
};

struct DiffuseImplicitly {
  static constexpr int block_threads = 1024;

  Plane from, to;
  PeronaMalik law;
  solver::Schedule schedule;
  solver::Vector u;
  solver::ImplicitScratch scratch;
  solver::Stopping stopping;
  solver::Convergence* outcome;

  Size widest_pass() const { return solver::quads(u.size()); }

  template <class Team>
  CUTWATER_PORTABLE void operator()(Team& team) const {
    solver::read_plane(team, from, u);
    record(team, solver::implicit_steps(team, law, schedule, u, scratch, stopping), outcome);
    solver::write_plane(team, u, to);
  }
};

template <class Context>
class DiffuseStep final : public BasicStep<Context> {
 public:
  explicit DiffuseStep(const Diffuse& diffuse)
      : diffuse_(diffuse), law_{static_cast<float>(1 / (diffuse.edge * diffuse.edge))} {}

  void run(Frame& frame, Context& context) override {
    Picture result = frame.picture;
    std::vector<Change> changes;
    for (OwnedPlane* plane : {&result.y, &result.cb, &result.cr}) {
      const Plane from = *plane;
      *plane = context.new_plane(from.size());
      changes.push_back({from, *plane});
      if (diffuse_.planes == PlaneChoice::luma) break;
    }
    if (diffuse_.integrator == Diffuse::Integrator::explicit_steps) {
      run_explicit(changes, context);
    } else {
      run_implicit(changes, context);
    }
    frame.picture = result;
  }

 private:
  struct Change {
    Plane from, to;
  };

  void run_explicit(const std::vector<Change>& changes, Context& context) const {
    const auto schedule = solver::Schedule::for_explicit(diffuse_.time);
    std::vector<DiffuseExplicitly> jobs;
    jobs.reserve(changes.size());
    for (const Change& change : changes) {
      const auto vector = [&] { return context.template new_grid<float>(change.from.size()); };
      jobs.push_back({change.from, change.to, law_, schedule, vector(), vector()});
    }
    context.solve(jobs);
  }

  void run_implicit(const std::vector<Change>& changes, Context& context) const {
    const auto schedule = solver::Schedule::for_implicit(diffuse_.time);
    auto* outcomes = context.template scratch<solver::Convergence>(changes.size());
    std::vector<DiffuseImplicitly> jobs;
    for (const Change& change : changes) {
      const auto vector = [&] { return context.template new_grid<float>(change.from.size()); };
      const solver::ImplicitScratch scratch{{vector(), vector(), vector()}, vector(), vector()};
      jobs.push_back({change.from, change.to, law_, schedule, vector(), scratch, diffuse_.stopping,
                      outcomes + jobs.size()});
    }
    context.solve(jobs);
    report_solves(context, Diffuse::name, outcomes, jobs.size());
  }

  Diffuse diffuse_;
  PeronaMalik law_;
};

}  // namespace cutwater
