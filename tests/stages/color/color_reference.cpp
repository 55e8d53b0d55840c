#include "tests/stages/color/color_reference.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "tests/stages/pictures.hpp"

namespace cutwater::test {
namespace {

struct Standard {
  explicit Standard(const Picture& picture) {
    static const std::map<int, std::pair<double, double>> shares{
        {1, {0.2126, 0.0722}}, {5, {0.299, 0.114}}, {6, {0.299, 0.114}}, {9, {0.2627, 0.0593}}};
    const int untagged = picture.y.height >= 720 ? 1 : 6;
    std::tie(kr, kb) = shares.at(picture.color.matrix == 2 ? untagged : picture.color.matrix);
    if (picture.color.full_range) {
      black = 0;
      luma_span = chroma_span = 255;
    }
  }

  double kr = 0;
  double kb = 0;
  double black = 16;
  double luma_span = 219;
  double chroma_span = 224;
};

double saturated(double value) { return std::clamp(value, 0.0, 255.0); }

int sample(double value) { return static_cast<int>(std::floor(saturated(value) + 0.5)); }

/// Calls `visit` for the pixels that share a chroma sample.
template <class Visit>
void for_pixels_of(int chroma_x, int chroma_y, Size size, Visit visit) {
  for (int y = 2 * chroma_y; y < std::min(2 * chroma_y + 2, size.height); ++y) {
    for (int x = 2 * chroma_x; x < std::min(2 * chroma_x + 2, size.width); ++x) visit(x, y);
  }
}

}  // namespace

Triple rgb_at(const Picture& picture, int x, int y) {
  const Standard s(picture);
  x = std::clamp(x, 0, picture.y.width - 1);
  y = std::clamp(y, 0, picture.y.height - 1);
  const double luma = (picture.y.at(x, y) - s.black) / s.luma_span;
  const double red = luma + 2 * (1 - s.kr) * (picture.cr.at(x / 2, y / 2) - 128) / s.chroma_span;
  const double blue = luma + 2 * (1 - s.kb) * (picture.cb.at(x / 2, y / 2) - 128) / s.chroma_span;
  const double green = (luma - s.kr * red - s.kb * blue) / (1 - s.kr - s.kb);
  return {saturated(255 * red), saturated(255 * green), saturated(255 * blue)};
}

Picture from_rgb(const Picture& like, const std::function<Triple(int x, int y)>& color) {
  const Standard s(like);
  const Size size = like.size();
  std::vector<Triple> exact;
  exact.reserve(size.area());
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      Triple rgb = color(x, y);
      for (double& channel : rgb) channel = saturated(channel) / 255;
      const double luma = s.kr * rgb[0] + (1 - s.kr - s.kb) * rgb[1] + s.kb * rgb[2];
      exact.push_back({s.black + s.luma_span * luma,
                       128 + s.chroma_span * (rgb[2] - luma) / (2 * (1 - s.kb)),
                       128 + s.chroma_span * (rgb[0] - luma) / (2 * (1 - s.kr))});
    }
  }
  const auto chroma = [&](int plane) {
    return paint(chroma_size(size), [&](int chroma_x, int chroma_y) {
      double sum = 0;
      int count = 0;
      for_pixels_of(chroma_x, chroma_y, size, [&](int x, int y) {
        sum += exact[y * size.width + x][plane];
        ++count;
      });
      return sample(sum / count);
    });
  };
  return {paint(size, [&](int x, int y) { return sample(exact[y * size.width + x][0]); }),
          chroma(1), chroma(2), like.color};
}

Picture painted_over(const Picture& picture, const Picture& paint,
                     const std::function<bool(int x, int y)>& chosen) {
  const auto chroma = [&](Plane original, Plane painted) {
    return test::paint(original.size(), [&](int chroma_x, int chroma_y) {
      bool any = false;
      for_pixels_of(chroma_x, chroma_y, picture.size(), [&](int x, int y) { any |= chosen(x, y); });
      return (any ? painted : original).at(chroma_x, chroma_y);
    });
  };
  const auto luma = [&](int x, int y) { return (chosen(x, y) ? paint : picture).y.at(x, y); };
  return {test::paint(picture.size(), luma), chroma(picture.cb, paint.cb),
          chroma(picture.cr, paint.cr), picture.color};
}

Picture solid_like(const Picture& like, const Triple& color) {
  return from_rgb(like, [&](int, int) { return color; });
}

}  // namespace cutwater::test
