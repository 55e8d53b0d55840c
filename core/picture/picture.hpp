#pragma once

#include <cstdint>

#include "core/picture/buffer_pool.hpp"
#include "core/picture/grid.hpp"
#include "core/picture/picture.hpp"

namespace cutwater {

/// How samples map to colours. The numbers are ITU-T H.273's, which FFmpeg uses too.
struct ColorTags {
  static constexpr std::uint8_t bt709 = 1;
  static constexpr std::uint8_t unspecified = 2;
  static constexpr std::uint8_t bt601 = 6;

  bool full_range = false;
  std::uint8_t matrix = unspecified;
  std::uint8_t primaries = unspecified;
  std::uint8_t transfer = unspecified;

  /// The matrix that a player uses for a picture of this height.
  constexpr std::uint8_t matrix_at(int height) const {
    if (matrix != unspecified) return matrix;
    return height >= 720 ? bt709 : bt601;
  }

  /// Players guess an unspecified matrix from the height, so a resize may have to specify it.
  constexpr ColorTags resized(int old_height, int new_height) const {
    ColorTags tags = *this;
    if (matrix_at(old_height) != matrix_at(new_height)) tags.matrix = matrix_at(old_height);
    return tags;
  }

  bool operator==(const ColorTags&) const = default;
};

/// The chroma of grey.
inline constexpr std::uint8_t neutral_chroma = 128;

enum class Memory { host, device };

/// The planes of a picture as a kernel takes them.
struct Planes {
  Plane y, cb, cr;
};

/// An 8-bit planar YUV 4:2:0 picture. Copies share the planes, so nobody writes to a picture after
/// handing it on.
struct Picture {
  OwnedPlane y, cb, cr;
  ColorTags color;
  Ratio sample_aspect;  ///< A pixel's width over its height.
  Memory memory = Memory::host;

  Size size() const { return y.size(); }
  Planes planes() const { return {y, cb, cr}; }

  /// A new, uninitialised picture with this one's tags.
  Picture blank_like(BufferPool& pool, Size new_size) const {
    return {pool.grid<std::uint8_t>(new_size),
            pool.grid<std::uint8_t>(chroma_size(new_size)),
            pool.grid<std::uint8_t>(chroma_size(new_size)),
            color,
            sample_aspect,
            memory};
  }
};

/// A host plane of neutral chroma for pictures of that size.
OwnedPlane neutral_chroma_plane(Size picture);

/// The mask of `picture` as an output shows it. `neutral` must lie in `memory`, as the mask does.
Picture mask_view(const OwnedPlane& mask, const OwnedPlane& neutral, const Picture& picture,
                  Memory memory);

}  // namespace cutwater
