#include "stages/segment/motion/tiles.hpp"
#include "tests/stages/segment/motion/fixture.hpp"

namespace cutwater::test {
namespace {

class MotionRestlessTest : public MotionTest {};

INSTANTIATE_TEST_SUITE_P(, MotionRestlessTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(MotionRestlessTest, LearnsWhereTheBackgroundIsRestless) {
  const Script script = [](Point at, double seconds) {
    if (seconds >= 8 && inside(at, stander)) return coat(at);
    return wall({at.x + (at.y < 0.5 ? 0.02 * std::sin(7 * seconds + 20 * at.y) : 0), at.y});
  };
  const Masks masks = segment(film(script, 8, {.fps = 10}));
  EXPECT_EQ(coverage(masks.mask(7.5)), 0);
  EXPECT_GT(f_measure(masks.mask(8), stander), 0.95);
}

TEST_P(MotionRestlessTest, GetsUsedToAFlashingLight) {
  constexpr Box lamp{0.1, 0.1, 0.2, 0.2};
  const Script script = [&](Point at, double seconds) {
    return seconds >= 2 && std::lround(5 * seconds) % 4 == 0 && inside(at, lamp) ? Tone{235}
                                                                                 : wall(at);
  };
  const Masks masks = segment(film(script, 16));
  EXPECT_GT(coverage(masks.mask(2.4), lamp), 0.9);
  EXPECT_EQ(coverage(masks.mask(16)), 0);
}

TEST(TileFit, WaterThatWasHiddenIsBackOnlyWhenItIsRoughAgain) {
  // Ripples average out, so the learned background is plain, and a plain coat fits it.
  const motion::TileFit coat{
      .luma = 16 * 100, .roughness = 16, .misfit = 16, .usual_misfit = 16 * 12, .occluded = 1};
  motion::TileFit water = coat;
  water.roughness = water.misfit = water.worst_misfit = 16 * 12;
  EXPECT_TRUE(coat.fits());
  EXPECT_FALSE(coat.may_be_background());
  EXPECT_TRUE(water.may_be_background());
}

constexpr Box screen{0.3, 0.2, 0.7, 0.6};

/// From 2 s on, a screen shows three slides in turn, none of them like the wall.
Script slides(double seconds_each) {
  return [=](Point at, double seconds) {
    constexpr Tone tones[] = {{230}, {40, 160, 110}, {150, 70, 190}};
    if (seconds < 2 || !inside(at, screen)) return wall(at);
    return tones[static_cast<int>((seconds - 1.99) / seconds_each) % 3];
  };
}

TEST_P(MotionRestlessTest, LearnsAScreenUnderTheMaskAndStillFindsSomeoneBeforeIt) {
  for (const auto& [seconds_each, learned_by] : {std::pair{0.4, 12.0}, {3.0, 34.0}}) {
    SCOPED_TRACE(seconds_each);
    const double arrival = learned_by + 3 * seconds_each + 1;
    const Script script = [arrival, scene = slides(seconds_each)](Point at, double seconds) {
      return seconds > arrival - 0.1 && inside(at, stander) ? Tone{110} : scene(at, seconds);
    };
    const Masks masks = segment(film(script, arrival));
    EXPECT_GT(coverage(masks.mask(2.4), screen), 0.95);
    for (const int slide : {0, 1, 2}) {
      EXPECT_LT(coverage(masks.mask(learned_by + slide * seconds_each)), motion_area);
    }
    EXPECT_GT(coverage(masks.mask(arrival), {0.4, 0.3, 0.55, 0.6}), 0.95);
  }
}

TEST_P(MotionRestlessTest, DoesNotLearnSomeoneWhoKeepsComingBy) {
  const Script script = wall_with([](double seconds) { return walker(std::fmod(seconds, 4)); });
  const Masks masks = segment(film(script, 62));
  EXPECT_GT(f_measure(masks.mask(62), walker(2)), 0.95);
}

/// Dark leaves before a bright sky, above the wall. They sway further in a gust from 14 s on.
Tone tree(Point at, double seconds) {
  if (at.y > 0.4) return wall(at);
  const double reach = seconds < 14 ? 0.012 : 0.05;
  const double x = at.x + reach * std::sin(5 * seconds + 9 * at.y);
  const bool leaf = x > 0.2 && x < 0.8 && std::sin(50 * x) * std::sin(40 * at.y) > -0.1;
  return leaf ? Tone{45, 120, 134} : Tone{215, 136, 122};
}

TEST_P(MotionRestlessTest, ExpectsLeavesWhereAGustTakesThem) {
  const Script script = [](Point at, double seconds) {
    return seconds >= 16 && inside(at, stander) ? coat(at) : tree(at, seconds);
  };
  const Masks masks = segment(film(script, 18, {.fps = 10}));
  EXPECT_LT(masks.most_stray(13, stander), motion_area);
  EXPECT_GT(f_measure(masks.mask(18), stander), 0.95);
}

TEST_P(MotionRestlessTest, RedactionCoversWhatTheMaskTakesForAScreen) {
  const std::vector<Frame> frames = film(slides(0.4), 14);
  const Stages stages = stages_from("[graphcut, redact: {style: fill, find_people: false}]");
  const Outcome last = run(stages, frames, GetParam()).back();
  const Plane before = frames.back().picture.y;
  const OwnedPlane covered = paint(
      before.size(), [&](int x, int y) { return before.at(x, y) != last.picture.y.at(x, y); });
  EXPECT_EQ(coverage(*last.mask), 0);
  EXPECT_EQ(coverage(covered, screen), 1);
}

}  // namespace
}  // namespace cutwater::test
