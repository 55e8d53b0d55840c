#pragma once

#include <string>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater::test {

/// The luma of one frame, as ffmpeg decodes it.
struct Luma {
  Size size;
  std::string samples;

  double mean(const Box& box = {}) const;
  /// The share of the samples that differ from their right neighbour by at least `step`.
  double edges(int step, const Box& box = {}) const;
};

/// Has ffmpeg decode a file, or `limit` frames of a stream. Throws if it fails.
std::vector<Luma> decode(const std::string& source, int limit = 100'000);

}  // namespace cutwater::test
