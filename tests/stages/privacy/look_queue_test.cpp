#include <gtest/gtest.h>

#include "tests/stages/pictures.hpp"
#include "tests/stages/stand_in_detector.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using Priority = LookQueue::Priority;

std::vector<LookQueue::Task> tasks(int count) {
  return std::vector(count, LookQueue::Task{random_picture({32, 32}, 1), {{}, {32, 32}}});
}

TEST(LookQueue, AsksForOnlyAFewPicturesAtOnceAndCoveredCamerasFirst) {
  LookQueue queue(std::make_shared<StandInDetector>(), {.threads = 1, .budget = 1});
  const auto routine = queue.enqueue(Priority::routine);
  const auto follow_up = queue.enqueue(Priority::follow_up);
  std::vector<LookQueue::Request> covered(3);
  for (auto& request : covered) request = queue.enqueue(Priority::blocking);
  EXPECT_TRUE(queue.is_due(covered[1]));
  EXPECT_FALSE(queue.is_due(covered[2]));

  covered.resize(1);
  EXPECT_TRUE(queue.is_due(follow_up));
  EXPECT_FALSE(queue.is_due(routine));
  // The others no longer ask, as if their cameras were down.
  EXPECT_TRUE(wait_until([&] { return queue.is_due(routine); }));
}

TEST(LookQueue, TheBudgetHoldsRoutineLooksBackButNotBlockingOnes) {
  const auto detector = std::make_shared<StandInDetector>();
  LookQueue queue(detector, {.threads = 2, .budget = 1e-9});
  const auto routine = queue.enqueue(Priority::routine);
  const auto slow = queue.start(routine, tasks(2));
  ASSERT_TRUE(wait_until([&] { return detector->calls == 1; }));

  const auto blocking = queue.enqueue(Priority::blocking);
  EXPECT_EQ(queue.start(blocking, tasks(5)).get().size(), 5);
  EXPECT_EQ(detector->calls, 6);
  EXPECT_EQ(slow.wait_for(0s), std::future_status::timeout);
}

TEST(DetectorTiles, EverySmallPersonLiesWholeInATileThatShowsThemLargeEnough) {
  for (const Size size : {Size{64, 48},
                          {768, 576},
                          {1280, 720},
                          {1920, 1080},
                          {1080, 1920},
                          {3840, 2160},
                          {8192, 400}}) {
    const auto tiles = detector_tiles(size, {});
    const Viewport viewport{size};
    for (int y = 0; y + 48 <= size.height; y += 13) {
      for (int x = 0; x + 20 <= size.width; x += 13) {
        const Box person = viewport.to_source(x, y, x + 20, y + 48);
        ASSERT_TRUE(std::ranges::any_of(
            tiles,
            [&](const DetectorTile& tile) {
              const double height =
                  (person.y1 - person.y0) / (tile.box.y1 - tile.box.y0) * tile.size.height;
              return share_inside(person, tile.box) > 0.999 && height >= 24;
            }))
            << size.width << " at " << x << ", " << y;
      }
    }
  }
  EXPECT_EQ(detector_tiles({768, 576}, {}).size(), 1);
  EXPECT_EQ(detector_tiles({1920, 1080}, {}).size(), 5);
  EXPECT_EQ(detector_tiles({1, 1}, {}).size(), 1);
}

}  // namespace
}  // namespace cutwater::test
