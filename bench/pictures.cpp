#include "bench/pictures.hpp"

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/settings/setting.hpp"
#include "cpu/engine/context.hpp"

namespace cutwater::bench {
namespace {

constexpr auto each_plane = {&Picture::y, &Picture::cb, &Picture::cr};

}  // namespace

Stages stages_from(const std::string& yaml) {
  return read_stages(Setting::parse(yaml, "stages").items());
}

Picture noise_picture(BufferPool& pool, Size size, unsigned seed) {
  Picture picture = Picture{.color = {.matrix = ColorTags::bt709}}.blank_like(pool, size);
  std::mt19937_64 random(seed);
  for (const auto member : each_plane) {
    const Plane plane = picture.*member;
    std::generate_n(reinterpret_cast<std::uint64_t*>(plane.data),
                    grid_bytes<std::uint8_t>(plane.size()) / sizeof(std::uint64_t),
                    std::ref(random));
  }
  return picture;
}

Picture rows_of(Picture picture, int top, int height) {
  for (const auto member : each_plane) {
    Plane& plane = picture.*member;
    const int subsampling = member == &Picture::y ? 1 : 2;
    plane.data = plane.row(top / subsampling);
    plane.height = divide_up(height, subsampling);
  }
  return picture;
}

Picture on_cpu(const Stages& stages, const Picture& picture) {
  BufferPool pool;
  Frame frame{.picture = picture};
  cpu::Context context(pool, frame);
  for (const Stage& stage : stages) {
    std::visit([&](const auto& settings) { cpu::make_step(settings)->run(frame, context); }, stage);
  }
  return frame.picture;
}

void require_same(const Picture& actual, const Picture& expected) {
  for (const auto member : each_plane) {
    const Plane plane = actual.*member;
    for (int y = 0; y < plane.height; ++y) {
      if (!std::equal(plane.row(y), plane.row(y) + plane.width, (expected.*member).row(y))) {
        throw Error("the output differs from its reference");
      }
    }
  }
}

}  // namespace cutwater::bench
