#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/picture/color_space.hpp"
#include "core/picture/picture.hpp"

namespace cutwater {

/// What a user has said of a pixel.
enum class Stroke : std::uint8_t { none, object, background };

/// A pixel of a strokes image, laid over a picture and converted to its samples.
struct alignas(4) StrokePixel {
  std::uint8_t y, cb, cr;
  Stroke stroke;
};

/// An image with red strokes on the object and blue ones on the background. It is immutable.
///
/// Whatever is about as red or blue as the image's purest counts as a stroke here. On a copy of a
/// photograph that may include things in it, which only the picture itself can tell apart.
class StrokeImage {
 public:
  /// Throws a UsageError if the file is no image, or lacks one of the colours.
  static StrokeImage load(const std::filesystem::path& file);

  /// Stretched over the source picture, and cut to the part of it that `picture` shows.
  /// Throws an Error if the image lies on its side.
  OwnedGrid<StrokePixel> laid_over(const Picture& picture, const Box& box) const;

  bool operator==(const StrokeImage&) const = default;

 private:
  Size size_;
  std::vector<Rgb> colors_;
  std::vector<Stroke> strokes_;
};

}  // namespace cutwater
