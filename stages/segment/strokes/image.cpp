#include "stages/segment/strokes/image.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/picture/color_space.hpp"
#include "stages/common/rgb_image.hpp"

namespace cutwater {
namespace {

struct Rgba {
  Rgb color;
  std::uint8_t alpha;
};

/// 255 for the pure colour. The reds and blues of paint programs' palettes reach 130 or more, and
/// orange, purple and green stay far below.
int purity(Rgba pixel, Stroke stroke) {
  if (pixel.alpha < 64) return 0;
  const auto [r, g, b] = pixel.color;
  return stroke == Stroke::object ? std::min(r - b, r - 2 * g) : std::min(b - r, 2 * (b - g));
}

/// Marks the brush's core, and leaves out its soft or compressed fringe. False if there is none.
bool mark(std::span<const Rgba> pixels, Stroke stroke, std::span<Stroke> strokes) {
  constexpr int least_purity = 90;
  int purest = 0;
  for (const Rgba pixel : pixels) purest = std::max(purest, purity(pixel, stroke));
  const int enough = std::max(least_purity, purest / 2);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (purity(pixels[i], stroke) >= enough) strokes[i] = stroke;
  }
  return purest >= least_purity;
}

int floored(double position) { return static_cast<int>(std::floor(position)); }

/// Whether the image has the source picture's shape only when turned by a quarter.
bool lies_on_its_side(Size image, Size picture, const Box& box) {
  const double aspect = picture.width / (box.x1 - box.x0) / (picture.height / (box.y1 - box.y0));
  const auto fits = [&](int width, int height) {
    return std::abs(aspect * height / width - 1) < 0.02;
  };
  return fits(image.height, image.width) && !fits(image.width, image.height);
}

}  // namespace

StrokeImage StrokeImage::load(const std::filesystem::path& file) {
  const RgbImage loaded = RgbImage::load(file);
  std::vector<Rgba> pixels(loaded.pixels.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = {loaded.pixels[i], loaded.alpha[i]};

  StrokeImage image;
  image.size_ = loaded.size;
  for (const Rgba pixel : pixels) image.colors_.push_back(pixel.alpha > 0 ? pixel.color : Rgb{});
  image.strokes_.resize(pixels.size());
  const bool red = mark(pixels, Stroke::object, image.strokes_);
  const bool blue = mark(pixels, Stroke::background, image.strokes_);
  if (!red || !blue) {
    throw UsageError(
        fmt::format("{} has no {} strokes; paint red on the object and blue on the background",
                    file.string(), red ? "blue" : (blue ? "red" : "red or blue")));
  }
  return image;
}

OwnedGrid<StrokePixel> StrokeImage::laid_over(const Picture& picture, const Box& box) const {
  if (lies_on_its_side(size_, picture.size(), box)) {
    throw Error(
        "the strokes image lies on its side; its Exif rotation is not applied, so save it upright "
        "as a PNG");
  }
  const Viewport viewport{picture.size(), box};
  const ColorSpace space(picture);
  auto laid =
      grid_over<StrokePixel>(allocate_host(grid_bytes<StrokePixel>(viewport.size)), viewport.size);
  const auto pixel_at = [&](int x, int y) {
    const std::size_t index = static_cast<std::size_t>(y) * size_.width + x;
    const Yuv color = space.yuv(colors_[index]);
    return StrokePixel{color.at[0], color.at[1], color.at[2], strokes_[index]};
  };

  for (int y = 0; y < laid.height; ++y) {
    for (int x = 0; x < laid.width; ++x) {
      const Box source = viewport.to_source(x, y, x + 1, y + 1);
      laid.at(x, y) = pixel_at(floored((source.x0 + source.x1) / 2 * size_.width),
                               floored((source.y0 + source.y1) / 2 * size_.height));
    }
  }
  // Sampling alone would lose the thin strokes of an image that is larger than the picture.
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x) {
      if (strokes_[static_cast<std::size_t>(y) * size_.width + x] == Stroke::none) continue;
      const Point to = viewport.to_pixels({(x + 0.5) / size_.width, (y + 0.5) / size_.height});
      if (to.x < 0 || to.y < 0 || to.x >= laid.width || to.y >= laid.height) continue;
      laid.at(floored(to.x), floored(to.y)) = pixel_at(x, y);
    }
  }
  return laid;
}

}  // namespace cutwater
