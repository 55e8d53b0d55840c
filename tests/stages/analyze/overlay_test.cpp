#include "tests/stages/color/color_reference.hpp"
#include "tests/stages/harness.hpp"
#include "tests/stages/level_mask.hpp"

namespace cutwater::test {
namespace {

CUTWATER_STAGE_SUITE(OverlayTest);

TEST_P(OverlayTest, OutlinesTheInsideOfTheEdge) {
  check(after_level(30, "overlay"),
        [](const Picture& in) {
          const OwnedPlane mask = level_mask(in, 30);
          const int away = std::max(mask.height / 540, 1);
          const auto on_edge = [&](int x, int y) {
            return mask.at(x, y) != 0 &&
                   (mask.clamped(x - away, y) == 0 || mask.clamped(x + away, y) == 0 ||
                    mask.clamped(x, y - away) == 0 || mask.clamped(x, y + away) == 0);
          };
          return Outcome{painted_over(in, solid_like(in, {0, 255, 0}), on_edge), mask};
        },
        0, {203, 2160});
}

TEST_P(OverlayTest, TintsHalfway) {
  check(after_level(128, "overlay: {style: tint, color: '#c08020'}"), [](const Picture& in) {
    const OwnedPlane mask = level_mask(in, 128);
    Picture tinted = solid_like(in, {0xc0, 0x80, 0x20});
    for (const auto plane : {&Picture::y, &Picture::cb, &Picture::cr}) {
      tinted.*plane = paint((in.*plane).size(), [&](int x, int y) {
        return ((in.*plane).at(x, y) + (tinted.*plane).at(x, y) + 1) / 2;
      });
    }
    return Outcome{painted_over(in, tinted, [&](int x, int y) { return mask.at(x, y) != 0; }),
                   mask};
  });
}

}  // namespace
}  // namespace cutwater::test
