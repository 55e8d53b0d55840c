#include <fmt/core.h>

#include "tests/stages/segment/motion/fixture.hpp"

namespace cutwater::test {
namespace {

class MotionLightTest : public MotionTest {};

INSTANTIATE_TEST_SUITE_P(, MotionLightTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(MotionLightTest, DiscountsAShadowThatKeepsThePattern) {
  const Script script = [](Point at, double seconds) {
    const double from_centre = std::hypot(at.x - 0.5, at.y - 0.5);
    return lit(wall(at), seconds < 2 ? 1 : std::clamp(0.4 + 3 * from_centre, 0.7, 1.0));
  };
  EXPECT_EQ(coverage(segment(film(script, 2.4)).mask(2.4)), 0);
}

TEST_P(MotionLightTest, FollowsGradualLightBehindSomeoneWhoStands) {
  const Script person = stands_from(2, 20);
  const Script script = [&](Point at, double seconds) {
    return lit(person(at, seconds), 1 - seconds / 40);
  };
  const Masks masks = segment(film(script, 20.4));
  EXPECT_GT(f_measure(masks.mask(19), stander), 0.95);
  EXPECT_EQ(coverage(masks.mask(20.4)), 0);
  EXPECT_EQ(masks.scene_changes(), 0);
}

constexpr Box lamp{0.2, 0.15, 0.7, 0.9};

/// The lamp is on from 6 to 10 s.
Script under_lamp(const Script& scene, const std::function<Tone(Tone, Point)>& light) {
  return [=](Point at, double seconds) {
    const Tone tone = scene(at, seconds);
    return seconds >= 6 && seconds < 10 && inside(at, lamp) ? light(tone, at) : tone;
  };
}

TEST_P(MotionLightTest, ALampOverAPartOfThePictureIsNotForeground) {
  const std::pair<const char*, std::function<Tone(Tone, Point)>> lights[] = {
      {"bright", [](Tone tone, Point) { return lit(tone, 1.4); }},
      {"shade", [](Tone tone, Point) { return lit(tone, 0.4); }},
      {"haze", [](Tone tone, Point) { return Tone{tone.y + 50, tone.cb, tone.cr}; }},
      {"warm", [](Tone tone, Point) { return Tone{lit(tone, 1.3).y, tone.cb - 12, tone.cr + 8}; }},
      {"uneven", [](Tone tone, Point at) { return lit(tone, 1.6 - at.y / 2); }}};
  for (const auto& [name, light] : lights) {
    const Masks masks = segment(film(under_lamp(stands_from(99), light), 11));
    EXPECT_LT(masks.most_stray(0), motion_area) << name;
    EXPECT_EQ(masks.scene_changes(), 0) << name;
  }
}

TEST_P(MotionLightTest, SomeoneWhoStandsInTheLightStaysForegroundAndLeavesNoTrace) {
  for (const int fps : {5, 25}) {
    SCOPED_TRACE(fmt::format("at {} fps", fps));
    const Script script =
        under_lamp(stands_from(5, 9), [](Tone tone, Point) { return lit(tone, 1.4); });
    const Masks masks = segment(film(script, 9.8, {.fps = fps}));
    EXPECT_GT(f_measure(masks.mask(6), stander), 0.95);
    EXPECT_GT(f_measure(masks.mask(8.8), stander), 0.95);
    EXPECT_LT(masks.most_stray(9), motion_area);
  }
}

/// In infrared, someone stands from 3 s on. At 6 s the light around them changes by `gain`.
Script grey_on_grey(int luma, double gain) {
  return [=](Point at, double seconds) {
    const int pattern = wall(at).y % 28 - 14;
    const Tone tone{seconds >= 3 && inside(at, stander) ? luma : 150 + pattern};
    return lit(tone, seconds >= 6 && inside(at, lamp) ? gain : 1);
  };
}

/// Each puts the person's new luma between the wall's old and new luma.
constexpr std::pair<int, double> misleading_lights[] = {{190, 0.7}, {115, 1.5}};

TEST_P(MotionLightTest, NewLightDoesNotExplainAwaySomeoneGreyBeforeAGreyWall) {
  for (const auto& [luma, gain] : misleading_lights) {
    for (const int fps : {5, 25}) {
      SCOPED_TRACE(fmt::format("luma {} at {} fps", luma, fps));
      const Masks masks = segment(film(grey_on_grey(luma, gain), 9, {.fps = fps}));
      EXPECT_EQ(masks.scene_changes(), 0);
      for (const double seconds : {5.8, 7.0, 9.0}) {
        EXPECT_GT(f_measure(masks.mask(seconds), stander), 0.9) << seconds;
      }
    }
  }
}

TEST_P(MotionLightTest, RedactionKeepsCoveringSomeoneGreyThroughNewLight) {
  const Stages stages =
      stages_from("[graphcut, redact: {style: fill, color: magenta, find_people: false}]");
  for (const auto& [luma, gain] : misleading_lights) {
    for (const Size size : {Size{160, 120}, {320, 240}}) {
      SCOPED_TRACE(fmt::format("luma {} at a width of {}", luma, size.width));
      const std::vector<Outcome> outcomes =
          run(stages, film(grey_on_grey(luma, gain), 10, {.size = size, .fps = 10}), GetParam());
      for (const Outcome& outcome : std::span(outcomes).subspan(40)) {
        const Plane cb = outcome.picture.cb;
        const OwnedPlane covered =
            paint(cb.size(), [&](int x, int y) { return cb.at(x, y) != neutral_chroma; });
        ASSERT_EQ(coverage(covered, stander), 1);
      }
    }
  }
}

TEST_P(MotionLightTest, LightDoesNotSpreadFromAShadowIntoAPlainPersonInDimLight) {
  constexpr Box shadow{0.25, 0.8, 0.65, 0.9};
  const Script script = [&](Point at, double seconds) {
    if (seconds >= 3 && inside(at, stander)) return Tone{50};
    const double depth = seconds >= 3 && inside(at, shadow) ? 60 * (at.x - 0.25) : 0;
    return Tone{static_cast<int>(76 - depth)};
  };
  const Masks masks = segment(film(script, 6, {.size = {320, 240}}));
  EXPECT_GT(coverage(masks.mask(6), stander), 0.95);
}

TEST_P(MotionLightTest, LightSpreadsOverAPlainSurfaceFromThePatternBesideIt) {
  const Script scene = [](Point at, double) { return at.x < 0.35 ? wall(at) : Tone{130}; };
  const Masks masks =
      segment(film(under_lamp(scene, [](Tone tone, Point) { return lit(tone, 1.4); }), 11));
  EXPECT_LT(masks.most_stray(0), motion_area);
}

TEST_P(MotionLightTest, ACloudDimsTheGroundAndNotTheSky) {
  const Script ground = wall_with([](double seconds) { return seconds < 7 ? nobody : stander; });
  const Script script = [&](Point at, double seconds) {
    return at.y < 0.28 ? Tone{220, 140, 120}
                       : lit(ground(at, seconds), std::clamp(1.6 - seconds / 5, 0.45, 1.0));
  };
  const Masks masks = segment(film(script, 8));
  EXPECT_LT(masks.most_stray(0, stander), motion_area);
  EXPECT_GT(f_measure(masks.mask(8), stander), 0.95);
  EXPECT_EQ(masks.scene_changes(), 0);
}

TEST_P(MotionLightTest, HeadlightsThatSweepPastAreNotForeground) {
  const Script script = [](Point at, double seconds) {
    const double from_beam = std::hypot(at.x - (seconds - 4) / 2, at.y - 0.6);
    return lit(wall(at), 0.4 + 0.6 * std::exp(-30 * from_beam * from_beam));
  };
  const Masks masks = segment(film(script, 7, {.size = {320, 240}, .fps = 10}));
  EXPECT_LT(masks.most_stray(0), motion_area);
}

TEST_P(MotionLightTest, ASlowFadeOfContrastAndBrightnessRaisesNoMotion) {
  const Script script = [](Point at, double seconds) {
    const double faded = std::clamp((seconds - 3) / 5, 0.0, 1.0);
    Tone tone = wall(at);
    tone.y += static_cast<int>(faded * ((140 - tone.y) / 2.0 - 60));
    return tone;
  };
  const Masks masks = segment(film(script, 9));
  EXPECT_LT(masks.most_stray(0), motion_area);
  EXPECT_EQ(masks.scene_changes(), 0);
}

TEST_P(MotionLightTest, RedactionUncoversALampButNotWhoeverStandsInIt) {
  const Script script = [person = stands_from(3)](Point at, double seconds) {
    return lit(person(at, seconds), seconds >= 4 && inside(at, lamp) ? 1.4 : 1);
  };
  const std::vector<Frame> frames = film(script, 8);
  const Stages stages = stages_from("[graphcut, redact: {style: fill, find_people: false}]");
  const Plane before = frames.back().picture.y;
  const Picture after = run(stages, frames, GetParam()).back().picture;
  const OwnedPlane covered =
      paint(before.size(), [&](int x, int y) { return before.at(x, y) != after.y.at(x, y); });
  EXPECT_GT(coverage(covered, stander), 0.95);
  EXPECT_EQ(coverage(covered, {0, 0, 0.28, 1}), 0);
  EXPECT_EQ(coverage(covered, {0.67, 0, 1, 1}), 0);
}

}  // namespace
}  // namespace cutwater::test
