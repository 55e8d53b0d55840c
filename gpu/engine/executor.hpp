#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/cut/solver.hpp"
#include "gpu/engine/program.hpp"
#include "gpu/engine/stage_timer.hpp"

namespace cutwater::gpu {

/// Queues the programs of a batch of frames on one stream, stage by stage, as few launches as their
/// kernels and shapes allow. One thread uses it.
class Executor {
 public:
  explicit Executor(const Stream& stream) : stream_(stream.get()), solver_(stream, cut_slice) {}

  /// Queues every pass that is left, and marks each stage on the timer. Only a cut waits for
  /// the GPU. A program whose cut outlasts its time slice keeps `passes_left`: run it again.
  void run(std::span<Program* const> programs, StageTimer& timer);

 private:
  /// Enough for a full batch of busy frames. Those that yield go through the rest of their stages
  /// in smaller batches, which costs most just when the GPU is busiest.
  static constexpr std::chrono::milliseconds cut_slice{4};

  /// Returns the programs whose cut yielded.
  std::vector<Program*> run_stage(std::string_view stage, std::vector<Program*> programs);
  void launch_next_passes(std::span<Program* const> programs);
  void launch_merged(std::span<const Program::Launch* const> launches);
  bool can_start_early(const void* kernel);

  cudaStream_t stream_;
  CutSolver solver_;
  std::optional<bool> can_start_early_;
};

}  // namespace cutwater::gpu
