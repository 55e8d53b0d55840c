#pragma once

#include <cstring>

#include "core/picture/buffer_pool.hpp"

namespace cutwater {

/// A new plane of zeros in host memory.
inline OwnedPlane host_plane(Size size) {
  const std::size_t bytes = grid_bytes<std::uint8_t>(size);
  OwnedPlane plane = grid_over<std::uint8_t>(allocate_host(bytes), size);
  std::memset(plane.data, 0, bytes);
  return plane;
}

/// A copy of a host plane's samples.
inline OwnedPlane copy_of(const std::uint8_t* samples, int stride, Size size) {
  OwnedPlane copy = host_plane(size);
  for (int y = 0; y < size.height; ++y, samples += stride) {
    std::memcpy(copy.row(y), samples, size.width);
  }
  return copy;
}

}  // namespace cutwater
