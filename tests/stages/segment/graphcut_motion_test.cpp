#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cpu/engine/context.hpp"
#include "stages/segment/graphcut_step.hpp"
#include "tests/stages/footage.hpp"
#include "tests/stages/harness.hpp"

namespace cutwater::test {
namespace {

constexpr Box stander{0.4, 0.3, 0.55, 0.8};

/// Crosses the picture in four seconds from time 0.
Box walker(double seconds) { return {0.2 * seconds, 0.3, 0.2 * seconds + 0.15, 0.8}; }

Script stands_from(double from, double until = 1e9) {
  return wall_with(
      [=](double seconds) { return seconds >= from && seconds < until ? stander : nobody; });
}

Tone lit(Tone tone, double gain) {
  const auto scaled = [&](int value, int zero) {
    return static_cast<int>(std::lround(zero + (value - zero) * gain));
  };
  return {scaled(tone.y, 16), scaled(tone.cb, 128), scaled(tone.cr, 128)};
}

/// What came out for a clip, looked up by time.
struct Masks {
  std::vector<Outcome> outcomes;
  int fps;

  const Outcome& at(double seconds) const { return outcomes.at(std::lround(seconds * fps)); }
  Plane mask(double seconds) const { return *at(seconds).mask; }
  bool trusted(double seconds) const { return at(seconds).findings->trusted; }

  long scene_changes() const {
    return std::ranges::count_if(
        outcomes, [](const Outcome& outcome) { return outcome.findings->scene_changed; });
  }
};

class MotionTest : public StageTest {
 protected:
  static Masks segment(const std::vector<Frame>& frames, const std::string& settings = "",
                       Backend backend = GetParam()) {
    Stages stages = stages_from("[graphcut: {" + settings + "}]");
    stages.emplace_back(Zones{});
    return {run(stages, frames, backend), frames.front().timing.frame_rate.numerator};
  }

  static void expect_same_masks(const Masks& actual, const Masks& expected) {
    for (std::size_t i = 0; i < expected.outcomes.size(); ++i) {
      const Outcome& a = actual.outcomes[i];
      const Outcome& b = expected.outcomes[i];
      ASSERT_TRUE(same_samples(*a.mask, *b.mask)) << "in frame " << i;
      ASSERT_EQ(a.findings->trusted, b.findings->trusted) << "in frame " << i;
      ASSERT_EQ(a.findings->scene_changed, b.findings->scene_changed) << "in frame " << i;
    }
  }

  /// The scene turns into `after` at 3 s, and someone comes at 5.6 s.
  static void expect_relearned(const std::function<Tone(Point)>& after) {
    const Script script = [&](Point at, double seconds) {
      if (seconds >= 5.6 && inside(at, stander)) return Tone{230};
      return seconds < 3 ? wall(at) : after(at);
    };
    for (const int fps : {5, 30}) {
      SCOPED_TRACE(fmt::format("at {} fps", fps));
      const Masks masks = segment(film(script, 6, {.fps = fps}));
      EXPECT_EQ(masks.scene_changes(), 1);
      EXPECT_FALSE(masks.trusted(3.2));
      EXPECT_FALSE(masks.trusted(4));
      EXPECT_TRUE(masks.trusted(5));
      EXPECT_EQ(coverage(masks.mask(5)), 0);
      EXPECT_GT(f_measure(masks.mask(6), stander), 0.95);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, MotionTest, testing::Values(Backend::cpu, Backend::cuda), backend_name);

TEST_P(MotionTest, WarmsUpPastAWalkerAndThenFollowsThemAtAnyRate) {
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

TEST_P(MotionTest, FindsTheSameAtAnySize) {
  for (const Size size : {Size{320, 240}, {641, 361}, {1283, 723}, uhd}) {
    const Masks masks = segment(film(stands_from(1.6), 2, {.size = size, .fps = 2}));
    EXPECT_GT(f_measure(masks.mask(2), stander), 0.98) << size.width;
  }
}

TEST_P(MotionTest, FindsAPlainObjectOnAPlainBackground) {
  for (const Tone object : {Tone{85}, Tone{160}, Tone{128, 110, 150}}) {
    const Script script = [&](Point at, double seconds) {
      return seconds >= 2 && inside(at, stander) ? object : Tone{128};
    };
    EXPECT_GT(f_measure(segment(film(script, 3)).mask(3), stander), 0.95) << object.y;
  }
}

TEST_P(MotionTest, DiscountsAShadowThatKeepsThePattern) {
  const Script script = [](Point at, double seconds) {
    const double from_centre = std::hypot(at.x - 0.5, at.y - 0.5);
    return lit(wall(at), seconds < 2 ? 1 : std::clamp(0.4 + 3 * from_centre, 0.7, 1.0));
  };
  EXPECT_EQ(coverage(segment(film(script, 2.4)).mask(2.4)), 0);
}

TEST_P(MotionTest, LearnsWhereTheBackgroundIsRestless) {
  const Script script = [](Point at, double seconds) {
    if (seconds >= 8 && inside(at, stander)) return coat(at);
    return wall({at.x + (at.y < 0.5 ? 0.02 * std::sin(7 * seconds + 20 * at.y) : 0), at.y});
  };
  const Masks masks = segment(film(script, 8, {.fps = 10}));
  EXPECT_EQ(coverage(masks.mask(7.5)), 0);
  EXPECT_GT(f_measure(masks.mask(8), stander), 0.95);
}

TEST_P(MotionTest, GetsUsedToAFlashingLight) {
  constexpr Box lamp{0.1, 0.1, 0.2, 0.2};
  const Script script = [&](Point at, double seconds) {
    return seconds >= 2 && std::lround(5 * seconds) % 4 == 0 && inside(at, lamp) ? Tone{235}
                                                                                 : wall(at);
  };
  const Masks masks = segment(film(script, 16));
  EXPECT_GT(coverage(masks.mask(2.4), lamp), 0.9);
  EXPECT_EQ(coverage(masks.mask(16)), 0);
}

TEST_P(MotionTest, KeepsSomeoneWhoStandsStillForAMinute) {
  const Masks masks = segment(film(stands_from(2), 95, {.fps = 2}));
  EXPECT_GT(f_measure(masks.mask(65), stander), 0.95);
  EXPECT_EQ(coverage(masks.mask(95)), 0);
}

TEST_P(MotionTest, AbsorbsAfterTheTimeGivenAtAnyRate) {
  for (const int fps : {5, 30}) {
    const Masks masks = segment(film(stands_from(2), 5.6, {.fps = fps}), "absorb_after: 3s");
    EXPECT_GT(coverage(masks.mask(4.6), stander), 0.95) << fps;
    EXPECT_EQ(coverage(masks.mask(5.6)), 0) << fps;
  }
}

TEST_P(MotionTest, NeverAbsorbsIfToldSoEvenInRepeatedFrames) {
  std::vector<Frame> frames = film(stands_from(2), 2);
  for (int i = 0; i < 200; ++i) {
    frames.push_back(frames.back());
    frames.back().timing.time += std::chrono::seconds(5);
  }
  EXPECT_GT(f_measure(*segment(frames, "absorb_after: never").outcomes.back().mask, stander), 0.95);
}

TEST_P(MotionTest, RemovesTheGhostOfSomethingThatLeaves) {
  for (const double leaves : {2.0, 12.0}) {
    const Masks masks = segment(film(stands_from(0, leaves), leaves + 5), "absorb_after: never");
    EXPECT_GT(coverage(masks.mask(leaves), stander), 0.9);
    EXPECT_EQ(coverage(masks.mask(leaves + 5)), 0) << leaves;
  }
}

TEST_P(MotionTest, RelearnsAfterALightSwitch) {
  expect_relearned([](Point at) { return lit(wall(at), 0.3 + 0.2 * at.x); });
}

TEST_P(MotionTest, RelearnsAfterAnExposureStep) {
  expect_relearned([](Point at) { return lit(wall(at), 1.25); });
}

TEST_P(MotionTest, RelearnsAfterAnInfraredSwitch) {
  expect_relearned([](Point at) { return Tone{wall(at).y}; });
}

TEST_P(MotionTest, RelearnsAfterTheCameraMoves) {
  expect_relearned([](Point at) { return wall({at.x + 0.05, at.y + 0.03}); });
}

TEST_P(MotionTest, RelearnsOnlyOnceATurningCameraHasComeToRest) {
  const Script turning = [](Point at, double seconds) {
    return wall({at.x + 0.11 * std::clamp(seconds - 2.8, 0.0, 2.2), at.y});
  };
  for (const int fps : {5, 30}) {
    SCOPED_TRACE(fmt::format("at {} fps", fps));
    const Masks masks = segment(film(turning, 7, {.fps = fps}));
    EXPECT_EQ(masks.scene_changes(), 1);
    EXPECT_FALSE(masks.trusted(5.2));
    EXPECT_TRUE(masks.trusted(7));
    for (int frame = 5 * fps; frame <= 7 * fps; ++frame) {
      EXPECT_EQ(coverage(*masks.outcomes[frame].mask), 0) << "in frame " << frame;
    }
  }
}

TEST_P(MotionTest, WaitsTenSecondsAtMostForASceneToComeToRest) {
  const Script restless = [](Point at, double seconds) {
    return lit(wall(at), seconds < 3 ? 1 : (static_cast<int>(seconds) % 2 == 0 ? 1.2 : 0.4));
  };
  const Masks masks = segment(film(restless, 16));
  const auto trusted = [](const Outcome& outcome) { return outcome.findings->trusted; };
  EXPECT_TRUE(std::none_of(&masks.at(3), &masks.at(13), trusted));
  EXPECT_TRUE(std::any_of(&masks.at(13), &masks.at(16), trusted));
}

TEST_P(MotionTest, FollowsGradualLightBehindSomeoneWhoStands) {
  const Script person = stands_from(2, 20);
  const Script script = [&](Point at, double seconds) {
    return lit(person(at, seconds), 1 - seconds / 40);
  };
  const Masks masks = segment(film(script, 20.4));
  EXPECT_GT(f_measure(masks.mask(19), stander), 0.95);
  EXPECT_EQ(coverage(masks.mask(20.4)), 0);
  EXPECT_EQ(masks.scene_changes(), 0);
}

TEST_P(MotionTest, KeepsItsBackgroundThroughAFlash) {
  const Script person = stands_from(2);
  const Script script = [&](Point at, double seconds) {
    return seconds == 3 ? Tone{235} : person(at, seconds);
  };
  const Masks masks = segment(film(script, 3.2));
  EXPECT_FALSE(masks.trusted(3));
  EXPECT_TRUE(masks.trusted(3.2));
  EXPECT_GT(f_measure(masks.mask(3.2), stander), 0.95);
}

TEST_P(MotionTest, SomeoneWhoFillsHalfThePictureIsNoSceneChange) {
  constexpr Box close{0.15, 0.2, 0.8, 1};
  const Masks masks =
      segment(film(wall_with([&](double seconds) { return seconds < 2 ? nobody : close; }), 5));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_GT(f_measure(masks.mask(5), close), 0.95);
}

TEST_P(MotionTest, ACrowdThatGathersIsNoSceneChange) {
  const Script script = [](Point at, double seconds) {
    const bool taken = std::fmod(at.x * 4, 1) < 0.6 && seconds > 2 + 4 * at.x;
    return taken ? coat(at) : wall(at);
  };
  const Masks masks = segment(film(script, 7));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_GT(coverage(masks.mask(7)), 0.55);
}

TEST_P(MotionTest, LearnsNothingFromDamagedFrames) {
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

TEST_P(MotionTest, KeepsItsBackgroundThroughAReconnectButChecksItFirst) {
  std::vector<Frame> frames = film(stands_from(3), 4);
  frames[15].timing.after_reconnect = true;
  for (Frame& frame : std::span(frames).subspan(15)) frame.timing.time += std::chrono::hours(1);
  const Masks masks = segment(frames, "absorb_after: 5s");
  EXPECT_FALSE(masks.trusted(3));
  EXPECT_TRUE(masks.trusted(4));
  EXPECT_GT(f_measure(masks.mask(4), stander), 0.95);
}

TEST_P(MotionTest, StartsAgainAtEachNewSizeHoweverSmall) {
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

TEST_P(MotionTest, NothingInsideIgnoreReachesTheMaskOrItsState) {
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

TEST_P(MotionTest, GivesTheSameBytesAsAnotherRunOnTheCpu) {
  const Script person =
      wall_with([](double seconds) { return walker(std::max(seconds - 1.5, 0.0)); });
  const Script script = [&](Point at, double seconds) {
    const Tone tone = person({at.x + 0.004 * std::sin(9 * seconds + 30 * at.y), at.y}, seconds);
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
