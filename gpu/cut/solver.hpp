#pragma once

#include <cstddef>
#include <span>

#include <cuda_runtime.h>

#include "core/cut_graph.hpp"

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

/// Solves cuts on one stream. One thread uses it.
class CutSolver {
 public:
  explicit CutSolver(cudaStream_t stream) : stream_(stream) {}

  /// Works on all the tasks together for at most one time slice, and waits for that.
  void advance(std::span<CutTask* const> tasks);

 private:
  cudaStream_t stream_;
};

}  // namespace cutwater::gpu
