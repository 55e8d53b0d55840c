#pragma once

#include <optional>

#include "gpu/engine/batch.hpp"
#include "stages/filter/median_step.hpp"

namespace cutwater::gpu {

/// A kernel for one size of window.
struct MedianKernel {
  void (*function)(Batch<MedianJob>);
  dim3 block;
  Size tile;  ///< The outputs of one block.
};

/// Selection networks, for windows of up to 49 samples.
std::optional<MedianKernel> median_network_kernel(Size window);

/// Sliding histograms, for any window of 3 columns or more.
MedianKernel median_histogram_kernel(Size window);

}  // namespace cutwater::gpu
