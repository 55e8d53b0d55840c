#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/picture/color_space.hpp"

namespace cutwater {

/// Packed RGB pixels in host memory, row by row.
struct RgbImage {
  Size size;
  std::vector<Rgb> pixels;
  std::vector<std::uint8_t> alpha;  ///< One for each pixel, if it came from a file.

  /// Reads a PNG, JPEG, BMP or GIF file, or throws a UsageError.
  static RgbImage load(const std::filesystem::path& file);

  bool operator==(const RgbImage&) const = default;
};

/// The part `box` of a host picture, at a new size.
RgbImage to_rgb(const Picture& picture, const Box& box, Size size);

/// The part `box` of an image, as a host picture with the size and tags of `like`.
Picture to_picture(const RgbImage& image, const Box& box, const Picture& like);

}  // namespace cutwater
