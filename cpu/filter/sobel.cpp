#include <algorithm>

#include "cpu/filter/padding.hpp"
#include "stages/filter/sobel_step.hpp"

namespace cutwater::cpu {
namespace {

template <Sobel::Norm norm>
struct Edges {
  static void find(Plane from, Plane to, Context& context) {
    const OwnedPlane padded = with_side_margins(from, 1, context);
    for (int y = 0; y < from.height; ++y) {
      const std::uint8_t* above = &padded.clamped(0, y - 1);
      const std::uint8_t* level = padded.row(y);
      const std::uint8_t* below = &padded.clamped(0, y + 1);
      std::uint8_t* edges = to.row(y);
      for (int x = 0; x < from.width; ++x) {
        const auto column = [&](int i) { return above[x + i] + 2 * level[x + i] + below[x + i]; };
        const auto row = [x](const std::uint8_t* at) { return at[x] + 2 * at[x + 1] + at[x + 2]; };
        const auto gx = static_cast<std::int16_t>(column(2) - column(0));
        const auto gy = static_cast<std::int16_t>(row(below) - row(above));
        edges[x] = std::min(edge_strength<norm>(gx, gy), 255);
      }
    }
  }
};

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Sobel& settings) {
  return std::make_unique<SobelStep<Context, Edges>>(settings);
}

}  // namespace cutwater::cpu
