#pragma once

#include <vector>

#include "stages/resize/crop_step.hpp"
#include "stages/restore/holes.hpp"
#include "stages/restore/solve_report.hpp"

namespace cutwater {

struct FillHoles {
  static constexpr int block_threads = 512;
  /// Values are relative to this level, so a hole with no known border stays grey.
  static constexpr float grey = 128;

  Plane plane;  ///< Read outside the holes, and written inside.
  Grid<GridPosition> sites;
  solver::Multigrid multigrid;
  solver::Vector x, direction;
  solver::Stopping stopping;
  solver::Convergence* outcome;

  Size widest_pass() const { return multigrid.blocks(0); }

  template <class Team>
  CUTWATER_PORTABLE void operator()(Team& team) const {
    using namespace solver;
    const FivePoint matrix = multigrid.levels[0].matrix();
    const auto first_residual = [&](int column, int y) {
      return lanes([&](int i) { return sum_of_known(sites.at(4 * column + i, y)); }) -
             matrix.times(x, column, y);
    };
    const Convergence reached =
        conjugate_gradients(team, matrix, multigrid, x, direction, first_residual, stopping);
    team.for_each(sites.size(), [&](int i, int j) {
      const GridPosition site = sites.at(i, j);
      if (site.in_hole) plane.at(site.x, site.y) = to_sample(grey + x.at(i, j));
    });
    record(team, reached, outcome);
  }

  CUTWATER_PORTABLE float sum_of_known(GridPosition site) const {
    const auto value = [&](int side, int dx, int dy) {
      return site.known & side ? plane.at(site.x + dx, site.y + dy) - grey : 0;
    };
    return value(GridPosition::west, -1, 0) + value(GridPosition::east, 1, 0) +
           value(GridPosition::north, 0, -1) + value(GridPosition::south, 0, 1);
  }
};

template <class Context>
class InpaintStep final : public BasicStep<Context> {
 public:
  explicit InpaintStep(const Inpaint& inpaint) : inpaint_(inpaint) {}

  void run(Frame& frame, Context& context) override {
    if (frame.viewport() != viewport_ || frame.spread != spread_) {
      lay_out(frame.viewport(), frame.spread, context);
    }
    if (systems_.empty()) return;

    const Picture& source = frame.picture;
    const Picture filled = context.new_picture(source, source.size());
    for_each_plane(context, CopyWindow{source.y, filled.y}, CopyWindow{source.cb, filled.cb},
                   CopyWindow{source.cr, filled.cr});

    auto* outcomes = context.template scratch<solver::Convergence>(systems_.size());
    std::vector<FillHoles> jobs;
    for (const Plane plane : {filled.y, filled.cb, filled.cr}) {
      const auto& [sites, hierarchy, fill] = systems_[jobs.size()];
      jobs.push_back({plane, sites, hierarchy.multigrid(), fill,
                      context.template new_grid<float>(fill.size()), inpaint_.stopping,
                      outcomes + jobs.size()});
    }
    context.solve(jobs);
    report_solves(context, Inpaint::name, outcomes, jobs.size());
    frame.picture = filled;
  }

 private:
  /// One plane's equations.
  struct System {
    OwnedGrid<GridPosition> sites;
    solver::Hierarchy hierarchy;
    OwnedGrid<float> fill;  ///< The last frame's, from which the next solve starts.
  };

  void lay_out(const Viewport& viewport, int spread, Context& context) {
    const PictureHoles found = find_holes(inpaint_, viewport, spread);
    systems_.clear();
    for (const Holes* holes : {&found.luma, &found.chroma, &found.chroma}) {
      if (holes->sites.size().area() == 0) break;
      systems_.push_back({context.upload(holes->sites), solver::Hierarchy(holes->network, context),
                          context.template new_state<float>(holes->sites.size())});
    }
    viewport_ = viewport;
    spread_ = spread;
  }

  Inpaint inpaint_;
  Viewport viewport_;
  int spread_ = 0;
  std::vector<System> systems_;  ///< None while the picture shows no polygon.
};

}  // namespace cutwater
