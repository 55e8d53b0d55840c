#include <fmt/core.h>

#include "tests/stages/segment/motion/fixture.hpp"

namespace cutwater::test {
namespace {

class MotionSceneTest : public MotionTest {
 protected:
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

INSTANTIATE_TEST_SUITE_P(, MotionSceneTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(MotionSceneTest, RelearnsAfterALightSwitch) {
  expect_relearned([](Point at) { return lit(wall(at), 0.3 + 0.2 * at.x); });
}

TEST_P(MotionSceneTest, RelearnsAfterAnExposureStep) {
  expect_relearned([](Point at) { return lit(wall(at), 1.25); });
}

TEST_P(MotionSceneTest, RelearnsAfterAnInfraredSwitch) {
  expect_relearned([](Point at) { return Tone{wall(at).y}; });
}

TEST_P(MotionSceneTest, RelearnsAfterTheCameraMoves) {
  expect_relearned([](Point at) { return wall({at.x + 0.05, at.y + 0.03}); });
}

TEST_P(MotionSceneTest, RelearnsOnlyOnceATurningCameraHasComeToRest) {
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

TEST_P(MotionSceneTest, WaitsTenSecondsAtMostForASceneToComeToRest) {
  const Script restless = [](Point at, double seconds) {
    return lit(wall(at), seconds < 3 ? 1 : (static_cast<int>(seconds) % 2 == 0 ? 1.2 : 0.4));
  };
  const Masks masks = segment(film(restless, 16));
  const auto trusted = [](const Outcome& outcome) { return outcome.findings->trusted; };
  EXPECT_TRUE(std::none_of(&masks.at(3), &masks.at(13), trusted));
  EXPECT_TRUE(std::any_of(&masks.at(13), &masks.at(16), trusted));
}

TEST_P(MotionSceneTest, KeepsItsBackgroundThroughAFlash) {
  const Script person = stands_from(2);
  const Script script = [&](Point at, double seconds) {
    return seconds == 3 ? Tone{235} : person(at, seconds);
  };
  const Masks masks = segment(film(script, 3.2));
  EXPECT_FALSE(masks.trusted(3));
  EXPECT_TRUE(masks.trusted(3.2));
  EXPECT_GT(f_measure(masks.mask(3.2), stander), 0.95);
}

TEST_P(MotionSceneTest, KeepsItsBackgroundThroughAReconnectButChecksItFirst) {
  std::vector<Frame> frames = film(stands_from(3), 4);
  frames[15].timing.after_reconnect = true;
  for (Frame& frame : std::span(frames).subspan(15)) frame.timing.time += std::chrono::hours(1);
  const Masks masks = segment(frames, "absorb_after: 5s");
  EXPECT_FALSE(masks.trusted(3));
  EXPECT_TRUE(masks.trusted(4));
  EXPECT_GT(f_measure(masks.mask(4), stander), 0.95);
}

TEST_P(MotionSceneTest, SomeoneWhoFillsHalfThePictureIsNoSceneChange) {
  constexpr Box close{0.15, 0.2, 0.8, 1};
  const Masks masks =
      segment(film(wall_with([&](double seconds) { return seconds < 2 ? nobody : close; }), 5));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_GT(f_measure(masks.mask(5), close), 0.95);
}

TEST_P(MotionSceneTest, ACrowdThatGathersIsNoSceneChange) {
  const Script script = [](Point at, double seconds) {
    const bool taken = std::fmod(at.x * 4, 1) < 0.6 && seconds > 2 + 4 * at.x;
    return taken ? coat(at) : wall(at);
  };
  const Masks masks = segment(film(script, 7));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_GT(coverage(masks.mask(7)), 0.55);
}

TEST_P(MotionSceneTest, PeopleWhoLeaveOnlyAGapAreNoSceneChange) {
  constexpr Box gap{0, 0.15, 0.22, 0.85};
  const Script script = [&](Point at, double seconds) {
    return seconds >= 3 && !inside(at, gap) ? coat(at) : wall(at);
  };
  const Masks masks = segment(film(script, 6));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_TRUE(masks.trusted(3.2));
  EXPECT_GT(coverage(masks.mask(6), {0.3, 0, 1, 1}), 0.95);
}

TEST_P(MotionSceneTest, TheCamerasOwnTextHidesNoSceneChange) {
  const Script script = [](Point at, double seconds) {
    if (at.y < 0.12) return Tone{static_cast<int>(at.x * 40) % 2 == 0 ? 235 : 60};
    return lit(wall(at), seconds < 3 ? 1 : 0.4);
  };
  EXPECT_EQ(segment(film(script, 4)).scene_changes(), 1);
}

TEST_P(MotionSceneTest, ASlowZoomIsOneSceneChangeAndLeavesNoForeground) {
  // Its lower half is plain, so most of the picture never changes at once.
  const Script script = [](Point at, double seconds) {
    const double scale = 1 + 0.03 * std::clamp(seconds - 12, 0.0, 14.0);
    const Point from{0.5 + (at.x - 0.5) / scale, 0.5 + (at.y - 0.5) / scale};
    return from.y < 0.5 ? wall(from) : Tone{90, 110, 120};
  };
  const Masks masks = segment(film(script, 29, {.size = {320, 240}}));
  EXPECT_EQ(masks.scene_changes(), 1);
  EXPECT_TRUE(masks.trusted(29));
  EXPECT_LT(masks.most_stray(26), motion_area);
}

TEST_P(MotionSceneTest, AShakingCameraIsNoSceneChange) {
  const Script script = [](Point at, double seconds) {
    const Point from{at.x + 0.006 * std::sin(17 * seconds), at.y + 0.006 * std::sin(23 * seconds)};
    return seconds >= 14 && inside(from, stander) ? coat(from) : wall(from);
  };
  const Masks masks = segment(film(script, 15, {.size = {320, 240}}));
  EXPECT_EQ(masks.scene_changes(), 0);
  const auto trusted = [](const Outcome& outcome) { return outcome.findings->trusted; };
  EXPECT_TRUE(std::all_of(&masks.at(8), &masks.at(15), trusted));
  EXPECT_LT(masks.most_stray(8, stander), motion_area);
  EXPECT_GT(f_measure(masks.mask(15), stander), 0.9);
}

TEST_P(MotionSceneTest, ANudgeRaisesNoMotion) {
  for (const auto& [size, pixels] :
       {std::pair{Size{320, 240}, 1}, {{320, 240}, 2}, {{640, 480}, 2}}) {
    SCOPED_TRACE(fmt::format("by {} of {} pixels", pixels, size.width));
    const double step = static_cast<double>(pixels) / size.width;
    const Script script = [&](Point at, double seconds) {
      if (seconds >= 9 && inside(at, stander)) return coat(at);
      return seconds < 4 ? wall(at) : wall({at.x + step, at.y + step});
    };
    const Masks masks = segment(film(script, 9, {.size = size, .fps = 3}));
    EXPECT_LT(masks.most_stray(0, stander), motion_area);
    EXPECT_LT(coverage(masks.mask(8)), motion_area);
    EXPECT_GT(f_measure(masks.mask(9), stander), 0.95);
  }
}

TEST_P(MotionSceneTest, ANudgeOfHalfACellRaisesNoMotionOnThinBrightLines) {
  const Script script = [](Point at, double seconds) {
    const double x = at.x + (seconds < 6 ? 0 : 1.0 / 640);
    const bool on_line = x > 0.3 && x < 0.6 && static_cast<int>(x * 640) % 8 < 3;
    return on_line ? Tone{235} : wall({x, at.y});
  };
  const Masks masks = segment(film(script, 16, {.size = {640, 480}, .fps = 2}));
  EXPECT_EQ(masks.scene_changes(), 0);
  EXPECT_LT(masks.most_stray(0), motion_area);
}

}  // namespace
}  // namespace cutwater::test
