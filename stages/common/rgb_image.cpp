#include "stages/common/rgb_image.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <system_error>

#include <fmt/core.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include "core/base/error.hpp"
#include "stages/common/host_plane.hpp"
#include "stages/common/resample.hpp"

namespace cutwater {
namespace {

/// The pixels that a box covers along one axis; never none.
struct PixelSpan {
  PixelSpan(double from, double to, int extent)
      : first(std::clamp<int>(std::lround(from * extent), 0, extent - 1)),
        count(std::clamp<int>(std::lround(to * extent), first + 1, extent) - first) {}

  int first, count;
};

RgbImage resized(const Rgb* pixels, Size from, int stride, Size to) {
  RgbImage result{to, std::vector<Rgb>(to.area())};
  if (stbir_resize_uint8(reinterpret_cast<const std::uint8_t*>(pixels), from.width, from.height,
                         3 * stride, reinterpret_cast<std::uint8_t*>(result.pixels.data()),
                         to.width, to.height, 0, 3) == 0) {
    throw std::bad_alloc();
  }
  return result;
}

}  // namespace

RgbImage RgbImage::load(const std::filesystem::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"),
                                                               std::fclose);
  if (!stream) {
    throw UsageError(
        fmt::format("cannot open {}: {}", file.string(), std::generic_category().message(errno)));
  }
  RgbImage image;
  const std::unique_ptr<stbi_uc, void (*)(void*)> data(
      stbi_load_from_file(stream.get(), &image.size.width, &image.size.height, nullptr, 4),
      stbi_image_free);
  if (!data) {
    throw UsageError(fmt::format("cannot read {} as a PNG, JPEG, BMP or GIF image: {}",
                                 file.string(), stbi_failure_reason()));
  }
  for (std::size_t i = 0; i < image.size.area(); ++i) {
    const stbi_uc* rgba = data.get() + 4 * i;
    image.pixels.push_back({rgba[0], rgba[1], rgba[2]});
    image.alpha.push_back(rgba[3]);
  }
  return image;
}

RgbImage to_rgb(const Picture& picture, const Box& box, Size size) {
  const auto part_of = [&](Plane plane, Size to) {
    const PixelSpan columns(box.x0, box.x1, plane.width);
    const PixelSpan rows(box.y0, box.y1, plane.height);
    return scaled_on_host(
        {&plane.at(columns.first, rows.first), plane.stride, columns.count, rows.count}, to);
  };
  const OwnedPlane luma = part_of(picture.y, size);
  const OwnedPlane cb = part_of(picture.cb, chroma_size(size));
  const OwnedPlane cr = part_of(picture.cr, chroma_size(size));
  const ColorSpace space(picture);
  const auto level = [](int fine) {
    return static_cast<std::uint8_t>((fine + FineRgb::limit + 64) >> FineRgb::fraction_bits);
  };
  RgbImage image{size, std::vector<Rgb>(size.area())};
  auto pixel = image.pixels.begin();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const FineRgb color = space.rgb(luma.at(x, y), cb.at(x / 2, y / 2), cr.at(x / 2, y / 2));
      *pixel++ = {level(color.at[0]), level(color.at[1]), level(color.at[2])};
    }
  }
  return image;
}

Picture to_picture(const RgbImage& image, const Box& box, const Picture& like) {
  const PixelSpan columns(box.x0, box.x1, image.size.width);
  const PixelSpan rows(box.y0, box.y1, image.size.height);
  const Rgb* corner = &image.pixels[Size{image.size.width, rows.first}.area() + columns.first];
  const ColorSpace space(like);
  const auto plane = [&](Size size, int index) {
    const RgbImage source = resized(corner, {columns.count, rows.count}, image.size.width, size);
    OwnedPlane result = host_plane(size);
    auto pixel = source.pixels.begin();
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) result.at(x, y) = space.yuv(*pixel++).at[index];
    }
    return result;
  };
  const Size chroma = chroma_size(like.size());
  return {plane(like.size(), 0), plane(chroma, 1), plane(chroma, 2), like.color};
}

}  // namespace cutwater
