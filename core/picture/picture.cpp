#include "core/picture/picture.hpp"

#include <cstring>

namespace cutwater {

OwnedPlane neutral_chroma_plane(Size picture) {
  const Size size = chroma_size(picture);
  const std::size_t bytes = grid_bytes<std::uint8_t>(size);
  OwnedPlane plane = grid_over<std::uint8_t>(allocate_host(bytes), size);
  std::memset(plane.data, neutral_chroma, bytes);
  return plane;
}

Picture mask_view(const OwnedPlane& mask, const OwnedPlane& neutral, const Picture& picture,
                  Memory memory) {
  return {mask, neutral, neutral, {.full_range = true}, picture.sample_aspect, memory};
}

}  // namespace cutwater
