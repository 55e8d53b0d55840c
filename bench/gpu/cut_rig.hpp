#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/engine/context.hpp"
#include "gpu/engine/executor.hpp"
#include "stages/segment/graphcut.hpp"
#include "tests/cuts/graphs.hpp"

namespace cutwater::bench {

/// Cameras that each run `graphcut` through the daemon's steps and executor. One thread uses it.
class CutRig {
 public:
  /// Milliseconds between CUDA events, for all cameras together. They include the host's launches.
  struct Times {
    double model = 0;
    double cut = 0;
  };

  struct Solved {
    test::OwnedCutGraph graph;
    OwnedPlane mask;
  };

  CutRig(int device, const Graphcut& settings, int cameras);

  Picture upload(const Picture& host);
  /// The next frame of each camera, as one batch. The pictures are on the device.
  Times run(std::span<const Picture> pictures);
  /// A camera's graph and mask from the last run.
  Solved download(std::size_t camera = 0);

 private:
  BufferPool pool_;
  BufferPool pinned_pool_;
  gpu::Stream stream_;
  gpu::StageTimer timer_{stream_};
  gpu::Executor executor_{stream_};
  std::vector<std::unique_ptr<gpu::Step>> steps_;
  std::vector<gpu::Program> programs_;
  int frames_run_ = 0;
};

}  // namespace cutwater::bench
