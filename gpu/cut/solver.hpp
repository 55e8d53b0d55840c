#pragma once

#include <cstddef>
#include <span>

#include "gpu/runtime/handles.hpp"
#include "stages/cut_graph.hpp"

namespace cutwater::gpu {

/// The device memory that solving a grid of this size needs.
std::size_t cut_workspace_bytes(Size size);

/// One frame's minimum cut. All of it lies in device memory and stays there until it is solved.
struct CutTask {
  CutGraph graph;
  Plane mask;
  void* workspace = nullptr;
  bool started = false;
  bool solved = false;
};

/// Solves cuts exactly, by tiled push-relabel, on one stream. One thread uses it.
class CutSolver {
 public:
  /// Ordinary frames need a fraction of this, and a hard one holds up others for no longer.
  static constexpr std::chrono::milliseconds default_slice{2};

  explicit CutSolver(const Stream& stream, Duration slice = default_slice);

  /// Works on the tasks, 24 together, for one time slice, and waits for the outcome.
  /// The masks of those `solved` are then queued; the others go on at the next call.
  void advance(std::span<CutTask* const> tasks);

 private:
  void advance_batch(std::span<CutTask* const> tasks);
  void await_outcomes(int frames);
  void make_room(std::size_t slots);

  const Stream& stream_;
  Duration slice_;
  int multiprocessors_ = 0;
  Buffer counters_;
  Buffer slots_;
  std::size_t slot_count_ = 0;
  Buffer outcomes_;  ///< Pinned, one for each task.
  CudaEvent done_{stream_.device()};
};

}  // namespace cutwater::gpu
