#include "core/picture/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include <gtest/gtest.h>

namespace cutwater {
namespace {

using TextPicture = std::vector<std::string>;

TextPicture draw(const std::vector<Polygon>& polygons, const Viewport& viewport, int margin = 0) {
  const OwnedPlane plane = rasterize(polygons, viewport, margin);
  TextPicture rows(plane.height);
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) rows[y] += plane.at(x, y) == 255 ? '#' : '.';
  }
  return rows;
}

Polygon rectangle(double x0, double y0, double x1, double y1) {
  return {{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}};
}

/// By the angle that the outline sweeps around the point.
bool winds_around(const Polygon& polygon, Point point) {
  double angle = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point a{polygon[i].x - point.x, polygon[i].y - point.y};
    const Point next = polygon[(i + 1) % polygon.size()];
    const Point b{next.x - point.x, next.y - point.y};
    angle += std::atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
  }
  return std::abs(angle) > std::numbers::pi;
}

TEST(Polygon, EdgesOnPixelBoundariesTouchNoNeighbour) {
  EXPECT_EQ(draw({rectangle(0.3, 0.25, 0.7, 0.75)}, {{10, 4}}),
            (TextPicture{"..........", "...####...", "...####...", ".........."}));
}

TEST(Polygon, PartlyCoveredPixelsAreInside) {
  EXPECT_EQ(draw({{{0, 0}, {1, 0}, {0, 1}}}, {{4, 4}}),
            (TextPicture{"####", "###.", "##..", "#..."}));
  EXPECT_EQ(draw({rectangle(0.26, 0.1, 0.51, 0.11)}, {{4, 2}}), (TextPicture{".##.", "...."}));
}

TEST(Polygon, ConcaveAndOverlappingOnesAddUp) {
  const Polygon cup{{0, 0}, {0.2, 0}, {0.2, 0.75}, {0.8, 0.75}, {0.8, 0}, {1, 0}, {1, 1}, {0, 1}};
  EXPECT_EQ(draw({cup, rectangle(0, 0.25, 0.4, 0.5)}, {{5, 4}}),
            (TextPicture{"#...#", "##..#", "#...#", "#####"}));
}

TEST(Polygon, FollowsTheViewport) {
  EXPECT_EQ(draw({rectangle(0, 0, 0.75, 0.25)}, {{4, 2}, {0.5, 0, 1, 0.5}}),
            (TextPicture{"##..", "...."}));
}

TEST(Polygon, MarginWidensItEvenFromOutsideThePicture) {
  EXPECT_EQ(draw({rectangle(0, 0, 0.5, 0.25)}, {{4, 4}, {0.5, 0, 1, 1}}, 2),
            (TextPicture{"##..", "##..", "##..", "...."}));
}

TEST(Polygon, NoPointOfATangledOutlineIsMissed) {
  std::mt19937 random(1);
  std::uniform_real_distribution unit(0.0, 1.0);
  for (int trial = 0; trial < 50; ++trial) {
    Polygon polygon(3 + trial % 9);
    std::ranges::generate(polygon, [&] { return Point{unit(random), unit(random)}; });
    const OwnedPlane plane = rasterize({&polygon, 1}, {{37, 23}});
    for (int i = 0; i < 2000; ++i) {
      const Point point{unit(random), unit(random)};
      const bool set =
          plane.at(static_cast<int>(point.x * 37), static_cast<int>(point.y * 23)) != 0;
      ASSERT_TRUE(set || !winds_around(polygon, point)) << "trial " << trial;
    }
  }
}

}  // namespace
}  // namespace cutwater
