#include <fmt/core.h>

#include "cpu/engine/context.hpp"
#include "stages/segment/graphcut_step.hpp"
#include "tests/stages/segment/motion/fixture.hpp"

namespace cutwater::test {
namespace {

class MotionModelTest : public MotionTest {
 protected:
  static void expect_same_masks(const Masks& actual, const Masks& expected) {
    for (std::size_t i = 0; i < expected.outcomes.size(); ++i) {
      const Outcome& a = actual.outcomes[i];
      const Outcome& b = expected.outcomes[i];
      ASSERT_TRUE(same_samples(*a.mask, *b.mask)) << "in frame " << i;
      ASSERT_EQ(a.findings->trusted, b.findings->trusted) << "in frame " << i;
      ASSERT_EQ(a.findings->scene_changed, b.findings->scene_changed) << "in frame " << i;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, MotionModelTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(MotionModelTest, WarmsUpPastAWalkerAndThenFollowsThemAtAnyRate) {
  for (const int fps : {5, 25, 60}) {
    SCOPED_TRACE(fmt::format("at {} fps", fps));
    const Masks masks = segment(film(wall_with(walker), 4, {.fps = fps}));
    EXPECT_FALSE(masks.trusted(1));
    EXPECT_EQ(coverage(masks.mask(1)), 0);
    EXPECT_TRUE(masks.trusted(1.6));
    EXPECT_GT(f_measure(masks.mask(3), walker(3)), 0.95);
    EXPECT_GT(f_measure(masks.mask(4), walker(4)), 0.95);
    EXPECT_EQ(masks.scene_changes(), 0);
  }
}

TEST_P(MotionModelTest, FindsTheSameAtAnySize) {
  for (const Size size : {Size{320, 240}, {641, 361}, {1283, 723}, uhd}) {
    const Masks masks = segment(film(stands_from(1.6), 2, {.size = size, .fps = 2}));
    EXPECT_GT(f_measure(masks.mask(2), stander), 0.98) << size.width;
  }
}

TEST_P(MotionModelTest, FindsAPlainObjectOnAPlainBackground) {
  for (const Tone object : {Tone{85}, Tone{160}, Tone{128, 110, 150}}) {
    const Script script = [&](Point at, double seconds) {
      return seconds >= 2 && inside(at, stander) ? object : Tone{128};
    };
    EXPECT_GT(f_measure(segment(film(script, 3)).mask(3), stander), 0.95) << object.y;
  }
}

TEST_P(MotionModelTest, FindsSomeoneDarkBeforeADarkWall) {
  const Script script = [](Point at, double seconds) {
    return seconds >= 3 && inside(at, stander) ? Tone{20} : Tone{35 + wall(at).y % 3};
  };
  EXPECT_GT(f_measure(segment(film(script, 3, {.noise = 1})).mask(3), stander), 0.95);
}

TEST_P(MotionModelTest, KeepsSomeoneWhoStandsStillForAMinute) {
  const Masks masks = segment(film(stands_from(2), 95, {.fps = 2}));
  EXPECT_GT(f_measure(masks.mask(65), stander), 0.95);
  EXPECT_EQ(coverage(masks.mask(95)), 0);
}

TEST_P(MotionModelTest, AbsorbsAfterTheTimeGivenAtAnyRate) {
  for (const int fps : {5, 30}) {
    const Masks masks = segment(film(stands_from(2), 5.6, {.fps = fps}), "absorb_after: 3s");
    EXPECT_GT(coverage(masks.mask(4.6), stander), 0.95) << fps;
    EXPECT_EQ(coverage(masks.mask(5.6)), 0) << fps;
  }
}

TEST_P(MotionModelTest, NeverAbsorbsIfToldSoEvenInRepeatedFrames) {
  std::vector<Frame> frames = film(stands_from(2), 2);
  for (int i = 0; i < 200; ++i) {
    frames.push_back(frames.back());
    frames.back().timing.time += std::chrono::seconds(5);
  }
  EXPECT_GT(f_measure(*segment(frames, "absorb_after: never").outcomes.back().mask, stander), 0.95);
}

TEST_P(MotionModelTest, RemovesTheGhostOfSomethingThatLeaves) {
  for (const double leaves : {2.0, 12.0}) {
    const Masks masks = segment(film(stands_from(0, leaves), leaves + 5), "absorb_after: never");
    EXPECT_GT(coverage(masks.mask(leaves), stander), 0.9);
    EXPECT_EQ(coverage(masks.mask(leaves + 5)), 0) << leaves;
  }
}

TEST_P(MotionModelTest, LearnsNothingFromDamagedFrames) {
  std::vector<Frame> frames = film(stands_from(6), 8);
  for (const auto& [from, to] : {std::pair{0, 7}, {25, 39}}) {
    for (int i = from; i < to; ++i) {
      frames[i].picture =
          grey_picture(paint(frames[i].picture.size(), [](int, int) { return 20; }));
      frames[i].timing.damaged = true;
    }
  }
  const Masks masks = segment(frames);
  EXPECT_FALSE(masks.trusted(2));
  EXPECT_EQ(coverage(masks.mask(4)), 0);
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_GT(f_measure(masks.mask(8), stander), 0.95);
}

TEST_P(MotionModelTest, StartsAgainAtEachNewSizeHoweverSmall) {
  std::vector<Picture> pictures;
  for (const Size size : {Size{160, 120}, {1, 1}, {3, 70}, {67, 2}, {131, 99}}) {
    for (const Frame& frame : film(stands_from(1.6), 1.8, {.size = size})) {
      pictures.push_back(with_padding(frame.picture, 3));
    }
  }
  const Masks masks = segment(as_frames(pictures, 5));
  for (const double start : {0, 2, 4, 6, 8}) {
    EXPECT_FALSE(masks.trusted(start));
    EXPECT_TRUE(masks.trusted(start + 1.4));
  }
  EXPECT_GT(f_measure(masks.mask(9.8), stander), 0.95);
}

TEST_P(MotionModelTest, NothingInsideIgnoreReachesTheMaskOrItsState) {
  constexpr Box window{0.003, 0.003, 0.803, 0.903};
  const std::string ignore =
      "ignore: [[[0.003, 0.003], [0.803, 0.003], [0.803, 0.903], [0.003, 0.903]]]";
  const Script quiet = wall_with(walker);
  const Script busy = [&](Point at, double seconds) {
    const int flicker = static_cast<int>(seconds * 90 + at.x * 200) % 256;
    return inside(at, window) ? Tone{flicker, 255 - flicker, flicker} : quiet(at, seconds);
  };
  for (const Size size : {Size{160, 120}, {641, 361}}) {
    const Masks masks = segment(film(busy, 4, {.size = size}), ignore);
    expect_same_masks(masks, segment(film(quiet, 4, {.size = size}), ignore));
    EXPECT_EQ(coverage(masks.mask(3), window), 0);
    EXPECT_GT(coverage(masks.mask(4), {0.82, 0.3, 0.95, 0.8}), 0.95);
  }
}

TEST_P(MotionModelTest, GivesTheSameBytesAsAnotherRunOnTheCpu) {
  const Script person =
      wall_with([](double seconds) { return walker(std::max(seconds - 1.5, 0.0)); });
  const Script script = [&](Point at, double seconds) {
    const Tone tone = person({at.x + 0.004 * std::sin(9 * seconds + 30 * at.y), at.y}, seconds);
    if (inside(at, {0.7, 0, 1, 0.25})) {
      return Tone{std::sin(90 * at.x + 11 * seconds) > 0 ? 40 : 200};
    }
    if (inside(at, {0, 0.85, 0.3, 1}) && seconds > 2) return lit(tone, 0.6);
    return lit(tone, seconds < 4 ? 1 - 0.03 * seconds : 0.5);
  };
  std::vector<FootageOptions> cameras{{.size = {163, 121}, .fps = 15, .noise = 12}};
  if (GetParam() == Backend::cuda) {
    cameras.insert(cameras.end(), {{.size = {641, 361}, .fps = 10, .noise = 12},
                                   {.size = {1923, 1081}, .fps = 3, .noise = 12},
                                   {.size = {2563, 1443}, .fps = 1, .noise = 12}});
  }
  for (const FootageOptions& camera : cameras) {
    SCOPED_TRACE(camera.size.width);
    const std::vector<Frame> frames = film(script, 7, camera);
    const Masks masks = segment(frames);
    expect_same_masks(masks, segment(frames, "", Backend::cpu));
    EXPECT_EQ(masks.scene_changes(), 1);
    EXPECT_GT(coverage(masks.mask(3)), 0.03);
  }
}

TEST(MotionEmptyScene, ShowsTheWallBehindSomeoneWhoWasThereFromTheStart) {
  for (const Size size : {Size{160, 120}, {641, 361}}) {
    const FootageOptions camera{.size = size, .noise = 0};
    GraphcutStep<cpu::Context> step({.keep_empty_scene = true});
    BufferPool pool;
    std::vector<Frame> frames = film(wall_with(walker), 4, camera);
    for (Frame& frame : frames) {
      cpu::Context context(pool, frame);
      step.run(frame, context);
    }
    const Picture learned = *frames.back().empty_scene;
    const Picture empty = film(stands_from(1), 0, camera)[0].picture;
    for (const auto plane : {&Picture::y, &Picture::cb, &Picture::cr}) {
      const OwnedPlane wrong = paint((empty.*plane).size(), [&](int x, int y) {
        return std::abs((learned.*plane).at(x, y) - (empty.*plane).at(x, y)) > 8;
      });
      EXPECT_LT(coverage(wrong), 0.005);
      EXPECT_EQ(coverage(wrong, walker(4)), 0);
    }
  }
}

}  // namespace
}  // namespace cutwater::test
