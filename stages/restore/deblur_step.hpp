#pragma once

#include <memory>
#include <vector>

#include "stages/restore/deblur.hpp"
#include "stages/restore/solve_report.hpp"
#include "stages/restore/solver/blur.hpp"

namespace cutwater {

struct Deconvolve {
  static constexpr int block_threads = 1024;

  Plane from, to;
  solver::DampedNormal matrix;
  solver::Vector x, residual, direction;
  solver::Stopping stopping;
  solver::Convergence* outcome;

  Size widest_pass() const { return solver::quads(x.size()); }

  template <class Team>
  CUTWATER_PORTABLE void operator()(Team& team) const {
    using namespace solver;
    // The picture is the first guess. The damping terms then cancel, which leaves K'(x - K x).
    read_plane(team, from, x);
    team.for_each(quads(x.size()), [&](int column, int y) {
      quad(matrix.blurred, column, y) = quad(x, column, y) - matrix.blur.times(x, column, y);
    });
    const auto first_residual = [&](int column, int y) {
      return matrix.blur.transpose_times(matrix.blurred, column, y);
    };
    const Unpreconditioned plain{residual, 1 / matrix.damping};
    record(team, conjugate_gradients(team, matrix, plain, x, direction, first_residual, stopping),
           outcome);
    write_plane(team, x, to);
  }
};

template <class Context>
class DeblurStep final : public BasicStep<Context> {
 public:
  explicit DeblurStep(const Deblur& deblur) : deblur_(deblur) {}

  void run(Frame& frame, Context& context) override {
    if (!table_) table_ = context.upload(solver::Blur::table_of(deblur_.kernel));
    const Size size = frame.picture.size();
    const auto vector = [&] { return context.template new_grid<float>(size); };
    const solver::DampedNormal matrix{
        {deblur_.kernel.size, table_.get()}, static_cast<float>(deblur_.damping), vector()};
    const OwnedPlane sharp = context.new_plane(size);
    auto* outcome = context.template scratch<solver::Convergence>();
    context.solve(std::vector{Deconvolve{frame.picture.y, sharp, matrix, vector(), vector(),
                                         vector(), deblur_.stopping, outcome}});
    report_solves(context, Deblur::name, outcome);
    frame.picture.y = sharp;
  }

 private:
  Deblur deblur_;
  std::shared_ptr<const solver::Quad> table_;
};

}  // namespace cutwater
