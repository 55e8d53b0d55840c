#include "tests/stages/pictures.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "core/picture/picture.hpp"

namespace cutwater::test {

OwnedPlane paint(Size size, const Painter& sample) {
  OwnedPlane plane = grid_over<std::uint8_t>(allocate_host(grid_bytes<std::uint8_t>(size)), size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) plane.at(x, y) = static_cast<std::uint8_t>(sample(x, y));
  }
  return plane;
}

OwnedPlane plane_of(std::initializer_list<std::initializer_list<int>> rows) {
  const Size size{static_cast<int>(rows.begin()->size()), static_cast<int>(rows.size())};
  return paint(size, [&](int x, int y) { return std::data(std::data(rows)[y])[x]; });
}

OwnedPlane random_plane(Size size, unsigned seed) {
  std::mt19937 random(seed);
  return paint(size, [&](int, int) { return static_cast<int>(random() % 256); });
}

Picture grey_picture(const OwnedPlane& luma) {
  return {luma, neutral_chroma_plane(luma.size()), neutral_chroma_plane(luma.size())};
}

Picture random_picture(Size size, unsigned seed) {
  return {random_plane(size, 3 * seed), random_plane(chroma_size(size), 3 * seed + 1),
          random_plane(chroma_size(size), 3 * seed + 2)};
}

Picture with_padding(const Picture& picture, int padding) {
  Picture padded = picture;
  for (OwnedPlane* plane : {&padded.y, &padded.cb, &padded.cr}) {
    const int stride = plane->width + padding;
    const OwnedPlane noise = random_plane({1 + stride * plane->height, 1}, padding);
    const OwnedPlane moved{{noise.data + 1, stride, plane->width, plane->height}, noise.owner};
    for (int y = 0; y < moved.height; ++y) std::copy_n(plane->row(y), moved.width, moved.row(y));
    *plane = moved;
  }
  return padded;
}

std::vector<Frame> as_frames(const std::vector<Picture>& pictures, int fps) {
  std::vector<Frame> frames;
  frames.reserve(pictures.size());
  for (const Picture& picture : pictures) {
    const Duration time = from_seconds(static_cast<double>(frames.size()) / fps);
    frames.push_back({.picture = picture, .timing = {.time = time, .frame_rate = {fps, 1}}});
  }
  return frames;
}

testing::AssertionResult same_samples(Plane actual, Plane expected, int tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << "the size is " << actual.width << "x" << actual.height
                                       << ", not " << expected.width << "x" << expected.height;
  }
  long wrong = 0;
  testing::Message first;
  for (int y = 0; y < actual.height; ++y) {
    for (int x = 0; x < actual.width; ++x) {
      if (std::abs(actual.at(x, y) - expected.at(x, y)) <= tolerance || wrong++ > 0) continue;
      first << "(" << x << ", " << y << ") is " << +actual.at(x, y) << ", not "
            << +expected.at(x, y);
    }
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << wrong << " of " << actual.width << "x" << actual.height << " samples differ; " << first;
}

testing::AssertionResult same_picture(const Picture& actual, const Picture& expected,
                                      int tolerance) {
  for (const auto& [name, plane] :
       {std::pair{"Y", &Picture::y}, {"Cb", &Picture::cb}, {"Cr", &Picture::cr}}) {
    auto same = same_samples(actual.*plane, expected.*plane, tolerance);
    if (!same) return same << " in " << name;
  }
  if (actual.color != expected.color)
    return testing::AssertionFailure() << "the colour tags differ";
  if (actual.sample_aspect != expected.sample_aspect) {
    return testing::AssertionFailure() << "the sample aspects differ";
  }
  return testing::AssertionSuccess();
}

}  // namespace cutwater::test
