#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/time.hpp"
#include "tests/cuts/graphs.hpp"

namespace cutwater::test {

struct GpuCuts {
  std::vector<OwnedPlane> masks;
  std::vector<int> slices;  ///< How many each graph took.
  Duration time;            ///< Between CUDA events around all of the solving.
};

/// Cuts host graphs on one GPU, with the solver that the lanes use.
class GpuCutter {
 public:
  virtual ~GpuCutter() = default;

  /// As one batch.
  virtual GpuCuts cut(const std::vector<OwnedCutGraph>& graphs) = 0;
};

/// Without a `slice`, it has the lanes' time slice too.
std::unique_ptr<GpuCutter> make_gpu_cutter(int device, std::optional<Duration> slice = {});

}  // namespace cutwater::test
