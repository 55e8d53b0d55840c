// What was covered stays covered when the model learns it.

#include "stages/common/host_plane.hpp"
#include "stages/privacy/scene/absorbed_areas.hpp"
#include "tests/stages/privacy/guarded_camera.hpp"

namespace cutwater::test {
namespace {

using Mode = StandInDetector::Mode;

CUTWATER_STAGE_SUITE(AbsorbedTest);

const std::string absorbs = "graphcut: {absorb_after: 2s}, ";
constexpr Box head{0.4, 0.3, 0.48, 0.42};

/// A dark wall, with a head before it that is too faint for the mask.
Script dark_head(double from) {
  return [=](Point at, double seconds) {
    const bool is_there = seconds >= from && inside(at, head);
    return Tone{is_there ? 22 + static_cast<int>(at.y * 60) % 2 * 5 : 36};
  };
}

TEST_P(AbsorbedTest, SomeoneWhoIsAbsorbedIsNeverBareEvenWithNoHold) {
  GuardedCamera camera(GetParam(), absorbs + "redact: {style: fill, color: white, hold: 0s}");
  const Outcome& absorbed = camera.play(stands(2), 9);
  EXPECT_EQ(coverage(*absorbed.mask), 0);
  EXPECT_EQ(absorbed.findings->people_held, 1);
  EXPECT_TRUE(camera.always_covers(stander, 2));
}

TEST_P(AbsorbedTest, SoIsSomeoneWhoDiffersOnlyInColour) {
  const Script script = [](Point at, double seconds) {
    if (seconds >= 2 && inside(at, stander)) return Tone{120, 170, 110};
    return inside(at, {0.3, 0.2, 0.65, 0.9}) ? Tone{120} : wall(at);
  };
  GuardedCamera camera(GetParam(), absorbs + "redact: {style: fill, color: white, hold: 0s}");
  const Outcome& absorbed = camera.play(script, 9);
  EXPECT_EQ(coverage(*absorbed.mask), 0);
  EXPECT_EQ(filled(absorbed, far_corner), 0);
  EXPECT_TRUE(camera.always_covers(stander, 2));
}

TEST_P(AbsorbedTest, BackgroundStyleNeverPaintsThem) {
  GuardedCamera camera(GetParam(), absorbs + "redact: {style: background, color: white}");
  EXPECT_EQ(coverage(*camera.play(stands(2), 7).mask), 0);
  for (const Outcome& outcome : camera.outcomes) ASSERT_GT(outcome.picture.y.at(76, 66), 90);
}

TEST_P(AbsorbedTest, AThingIsUncoveredByTheSecondEmptyLook) {
  GuardedCamera camera(GetParam(), absorbs + fill);
  camera.detector->set(Mode::blind);
  double time = 3;
  camera.play(stands(2), time);
  const int calls = camera.detector->calls;
  while (time < 9 && filled(camera.play(stands(2), time += 0.1)) > 0) continue;
  EXPECT_LT(time, 7);
  EXPECT_EQ(camera.detector->calls - calls, 2);
}

TEST_P(AbsorbedTest, ItStaysCoveredWhileLooksFail) {
  GuardedCamera camera(GetParam(), absorbs + fill);
  camera.play(stands(2), 3);
  camera.lent.live = true;
  camera.detector->set(Mode::fails);
  EXPECT_EQ(coverage(*camera.play(stands(2), 20).mask), 0);
  EXPECT_TRUE(camera.always_covers(stander, 2));
}

TEST_P(AbsorbedTest, ADarkHeadThatKeepsStillIsCoveredUntilNobodyIsFoundForFiveMinutes) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  EXPECT_EQ(filled(camera.play(dark_head(4), 30), far_corner), 0);
  camera.skip_to(290);
  camera.play(dark_head(4), 292);
  EXPECT_TRUE(camera.always_covers(head, 4));
  camera.skip_to(340);
  EXPECT_EQ(filled(camera.play(dark_head(4), 343)), 0);
}

TEST_P(AbsorbedTest, ADarkHeadStaysCoveredThroughARelearn) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  const auto brightens = [](double seconds) { return seconds < 4 ? 0.65 : 1.1; };
  const Script script = [&](Point at, double seconds) {
    const bool by_head = inside(at, {0.3, 0.2, 0.58, 0.52});
    return by_head ? dark_head(3)(at, seconds) : lit_by(stands(1e9), brightens)(at, seconds);
  };
  EXPECT_EQ(filled(camera.play(script, 10), {0.8, 0, 1, 1}), 0);
  EXPECT_TRUE(std::ranges::any_of(
      camera.outcomes, [](const Outcome& outcome) { return outcome.findings->scene_changed; }));
  EXPECT_TRUE(camera.always_covers(head, 3));
}

TEST_P(AbsorbedTest, OfTwoWhoStoodTogetherAtARelearnOneLeavesAndTheOtherStaysCovered) {
  constexpr Box child{0.55, 0.62, 0.6, 0.8};
  for (const std::string& redact : {fill, fill_unchecked}) {
    GuardedCamera camera(GetParam(), "graphcut, " + redact);
    camera.detector->set(Mode::blind);
    const Script script = lit_by(with_someone_in(child, 2, stands(2, 7)), dims_at_4);
    EXPECT_EQ(filled(camera.play(script, 16), {0.4, 0.3, 0.5, 0.45}), 0);
    EXPECT_TRUE(camera.always_covers(child, 2));
  }
}

TEST(TrackSamples, NoticeWhatIsLearnedOnTheFirstFrameOnWhichItIsCovered) {
  ThumbnailSample sample{};
  const auto track = [&](int luma, bool covered) {
    const auto plane = [](int value) {
      OwnedPlane result = host_plane(Thumbnail::size);
      result.at(0, 0) = static_cast<std::uint8_t>(value);
      return result;
    };
    const OwnedPlane seen = plane(luma), none = plane(0), mask = plane(covered);
    const OwnedPlane grey = plane(neutral_chroma);
    TrackSamples{.picture = seen,
                 .mask = mask,
                 .faint = none,
                 .scene = {seen, grey, grey},
                 .samples = &sample}(0, 0);
  };
  track(140, false);
  track(40, true);
  track(40, false);
  EXPECT_EQ(sample.state, ThumbnailSample::State::absorbed);
}

TEST(AbsorbedAreas, ReleaseALargeChangeOfLightButNotSomeoneWhoStandsInIt) {
  using namespace std::chrono_literals;
  using State = ThumbnailSample::State;
  using Change = SampleColor (*)(SampleColor);
  constexpr int columns = Thumbnail::size.width;
  const auto is_person = [](int i) {
    const int x = i % columns, y = i / columns;
    return x >= 40 && x < 46 && y >= 40 && y < 60;
  };
  const Change dimmed = [](SampleColor c) {
    return SampleColor::of(c.luma / 2, c.cb / 2, c.cr / 2);
  };
  const Change warm_lamp = [](SampleColor c) { return SampleColor::of(c.luma / 2, c.cb - 30, 25); };
  const Change infrared = [](SampleColor c) { return SampleColor::of(c.luma / 2, 0, 0); };
  const Change dark_coat = [](SampleColor c) { return SampleColor::of(10, c.cb, c.cr); };
  const Change red_coat = [](SampleColor c) { return SampleColor::of(c.luma, c.cb, c.cr + 50); };
  const Change same = [](SampleColor c) { return c; };
  const Change grey = [](SampleColor c) { return SampleColor::of(c.luma, 0, 0); };
  for (const auto& [old_light, light, person] : {std::tuple{same, dimmed, dark_coat},
                                                 {same, infrared, dark_coat},
                                                 {grey, dimmed, dark_coat},
                                                 {same, warm_lamp, red_coat}}) {
    Thumbnail before, now;
    for (int i = 0; i < std::ssize(now.samples); ++i) {
      const SampleColor paint = SampleColor::of(80 + i % 7 * 20, i % 5 * 20 - 40, 0);
      const SampleColor wall = old_light(paint);
      const SampleColor seen = is_person(i) ? person(light(paint)) : light(paint);
      before.samples[i] = {.scene = wall, .vacant = wall, .state = State::covered};
      now.samples[i] = {.picture = seen.luma, .scene = seen};
    }
    AbsorbedAreas areas;
    areas.after_relearn(before, now, /*searched=*/true, 0s);
    areas.after_look(Thumbnail(areas.last_seen()), 1s);
    const std::vector<ThumbnailSample>& left = areas.last_seen().samples;
    for (int i = 0; i < std::ssize(left); ++i) {
      if (is_person(i)) {
        ASSERT_EQ(left[i].state, State::absorbed) << i;
      } else if (i % columns > 60) {
        ASSERT_EQ(left[i].state, State::clear) << i;
      }
    }
  }
}

TEST(AbsorbedAreas, SomeoneFaintWaitsThoughAColouredLightBesideThemIsReleased) {
  using namespace std::chrono_literals;
  using State = ThumbnailSample::State;
  constexpr int columns = Thumbnail::size.width;
  constexpr SampleColor wall{120, 0, 0}, person{100, 0, 0}, light{120, 0, 40};
  Thumbnail now;
  for (int i = 0; i < 20 * columns; ++i) {
    if (i % columns >= 30) continue;
    const bool is_person = i % columns < 6;
    const SampleColor seen = is_person ? person : light;
    now.samples[i] = {.picture = seen.luma,
                      .scene = seen,
                      .vacant = wall,
                      .was_foreground = !is_person,
                      .state = State::absorbed};
  }
  AbsorbedAreas areas;
  areas.after_look(now, 0s);
  areas.after_look(now, 1s);
  EXPECT_EQ(areas.last_seen().samples[3].state, State::absorbed);
  EXPECT_EQ(areas.last_seen().samples[20].state, State::clear);
}

}  // namespace
}  // namespace cutwater::test
