#pragma once

#include <memory>
#include <vector>

#include "cpu/engine/simd.hpp"
#include "stages/restore/solver/team.hpp"
#include "stages/step.hpp"

namespace cutwater::cpu {

/// Runs a step's work at once, on the calling thread. One lasts for one frame.
class Context : public StepContext {
 public:
  /// Iterative solvers return their current estimate at the deadline.
  Context(BufferPool& pool, Frame& frame, Clock::time_point deadline = Clock::time_point::max())
      : pool_(pool), frame_(frame), deadline_(deadline) {}

  /// Loops over this many pixels fill the processor's vectors.
  static constexpr int run_length = 64;

  template <class Op>
  void for_each(Size size, const Op& shared_op) {
    run_vectorized([&] {
      // These are copies so that the compiler knows that writing pixels leaves them alone.
      const Op op = shared_op;
      const auto [width, height] = size;
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) op(x, y);
      }
    });
  }

  /// Flattened, because the solvers' small functions and lambdas only vanish if all are inlined.
  template <class Job>
  [[gnu::flatten]] void solve(const std::vector<Job>& jobs) {
    solver::SerialTeam team{deadline_};
    for (const Job& job : jobs) job(team);
  }

  void cut(const CutGraph& graph, Plane mask) override;

 private:
  Buffer borrow(std::size_t bytes) override;
  Buffer allocate(std::size_t bytes, const void* content) override;
  void read_back_bytes(const void* values, std::size_t bytes, ReadBack use) override;

  BufferPool& pool_;
  Frame& frame_;
  Clock::time_point deadline_;
  std::vector<Buffer> borrowed_;
};

using Step = BasicStep<Context>;

/// Specialised for each stage: by the build if its step is shared, else in `filter/`.
template <class Settings>
std::unique_ptr<Step> make_step(const Settings& settings);

}  // namespace cutwater::cpu
