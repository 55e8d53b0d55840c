#include "tests/stages/footage.hpp"

#include <cmath>
#include <random>

#include "tests/stages/pictures.hpp"

namespace cutwater::test {
namespace {

Point centre_of(int x, int y, Size size) {
  return {(x + 0.5) / size.width, (y + 0.5) / size.height};
}

/// A value from 0 to `range` - 1 that is constant over each of `squares` squares a side.
int patchwork(Point at, int squares, int range) {
  auto hash = static_cast<unsigned>(std::floor(at.x * squares) + 1000) * 73856093U ^
              static_cast<unsigned>(std::floor(at.y * squares) + 1000) * 19349663U;
  hash = (hash ^ hash >> 13) * 2654435761U;
  return static_cast<int>((hash >> 16) % range);
}

struct Overlap {
  double truth = 0, marked = 0, both = 0;
};

Overlap overlap(Plane mask, const Box& box) {
  Overlap pixels;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      const bool truth = inside(centre_of(x, y, mask.size()), box);
      const bool marked = mask.at(x, y) != 0;
      pixels.truth += truth;
      pixels.marked += marked;
      pixels.both += truth && marked;
    }
  }
  return pixels;
}

}  // namespace

Tone wall(Point at) {
  return {100 + patchwork(at, 9, 50) + patchwork(at, 50, 30), 104 + patchwork(at, 5, 12),
          136 + patchwork(at, 7, 12)};
}

Tone coat(Point at) { return {45 + static_cast<int>(at.y * 30) % 2 * 15, 150, 120}; }

bool inside(Point at, const Box& box) {
  return at.x >= box.x0 && at.x < box.x1 && at.y >= box.y0 && at.y < box.y1;
}

Script wall_with(const std::function<Box(double seconds)>& where) {
  return [where](Point at, double seconds) {
    return inside(at, where(seconds)) ? coat(at) : wall(at);
  };
}

std::vector<Frame> film(const Script& script, double seconds, const FootageOptions& camera) {
  std::minstd_rand random;
  std::vector<Picture> pictures;
  for (int frame = 0; frame <= std::lround(seconds * camera.fps); ++frame) {
    const auto tone = [&](int x, int y) {
      return script(centre_of(x, y, camera.size), static_cast<double>(frame) / camera.fps);
    };
    const auto luma = [&](int x, int y) {
      const int noise = static_cast<int>(random() % (2 * camera.noise + 1)) - camera.noise;
      return clamp(tone(x, y).y + noise, 0, 255);
    };
    const Size chroma = chroma_size(camera.size);
    pictures.push_back({paint(camera.size, luma),
                        paint(chroma, [&](int x, int y) { return tone(2 * x, 2 * y).cb; }),
                        paint(chroma, [&](int x, int y) { return tone(2 * x, 2 * y).cr; })});
  }
  return as_frames(pictures, camera.fps);
}

double coverage(Plane mask, const Box& box) {
  const Overlap pixels = overlap(mask, box);
  return pixels.both / pixels.truth;
}

double f_measure(Plane mask, const Box& box) {
  const Overlap pixels = overlap(mask, box);
  return 2 * pixels.both / (pixels.truth + pixels.marked);
}

}  // namespace cutwater::test
