// People who have become part of the learned scene stay covered.

#include <fmt/core.h>

#include "tests/stages/privacy/guarded_camera.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

using Mode = StandInDetector::Mode;

CUTWATER_STAGE_SUITE(SceneGuardTest);

TEST_P(SceneGuardTest, SomeoneWhoStandsFromTheStartIsCoveredUntilTheyLeave) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  const Outcome standing = camera.play(stands(0, 4), 3.9);
  EXPECT_TRUE(camera.always_covers(stander));
  EXPECT_EQ(filled(standing, far_corner), 0);
  EXPECT_EQ(standing.findings->people_held, 1);

  const Outcome& gone = camera.play(stands(0, 4), 9);
  EXPECT_EQ(filled(gone), 0);
  EXPECT_EQ(gone.findings->people_held, 0);
}

TEST_P(SceneGuardTest, WithoutTheDetectorTheyShow) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
  EXPECT_EQ(filled(camera.play(stands(0), 3)), 0);
  EXPECT_EQ(camera.detector->calls, 0);
}

TEST_P(SceneGuardTest, TheCoverFollowsCropAndScale) {
  GuardedCamera camera(GetParam(),
                       "graphcut, crop: {box: [0.25, 0, 0.75, 1]}, scale: {width: 200}, " + fill);
  EXPECT_EQ(filled(camera.play(stands(0), 3), {0, 0, 1, 0.15}), 0);
  EXPECT_TRUE(camera.always_covers({0.3, 0.3, 0.6, 0.8}));
}

TEST_P(SceneGuardTest, BackgroundStyleFillsThePlaceAndNeverPaintsThePerson) {
  GuardedCamera camera(GetParam(), "graphcut, redact: {style: background, color: white}");
  camera.play(stands(0, 3), 2.9);
  EXPECT_TRUE(camera.always_covers(stander));
  EXPECT_EQ(filled(camera.play(stands(0, 3), 8)), 0);
  for (const Outcome& outcome : camera.outcomes) ASSERT_GT(outcome.picture.y.at(76, 66), 90);
}

TEST_P(SceneGuardTest, MasksAndFindingsAreThoseOfTheModelAlone) {
  GuardedCamera guarded(GetParam(), "graphcut, " + fill);
  GuardedCamera plain(Backend::cpu, "graphcut: {absorb_after: never}");
  for (GuardedCamera* camera : {&guarded, &plain}) camera->play(lit_by(stands(0, 3), dims_at_4), 7);
  for (std::size_t i = 0; i < plain.outcomes.size(); ++i) {
    ASSERT_TRUE(same_samples(*guarded.outcomes[i].mask, *plain.outcomes[i].mask)) << i;
    ASSERT_EQ(guarded.outcomes[i].findings->trusted, plain.outcomes[i].findings->trusted) << i;
  }
}

TEST_P(SceneGuardTest, GivesTheSameBytesAsAnotherRunOnTheCpu) {
  GuardedCamera first(GetParam(), "graphcut, redact"), second(Backend::cpu, "graphcut, redact");
  for (GuardedCamera* camera : {&first, &second}) {
    camera->size = {483, 361};
    camera->play(lit_by(stands(0, 2.5), dims_at_4), 6.5);
  }
  for (std::size_t i = 0; i < first.outcomes.size() && !HasFailure(); ++i) {
    expect_same(first.outcomes[i], second.outcomes[i]);
  }
}

TEST_P(SceneGuardTest, ALookThatMissesSomeoneDoesNotUncoverThem) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  camera.play(stands(0), 3);
  camera.detector->set(Mode::blind);
  const int calls = camera.detector->calls;
  camera.skip_to(3600);
  camera.play(stands(0), 3601);
  EXPECT_GT(camera.detector->calls, calls);
  EXPECT_TRUE(camera.always_covers(stander));
}

TEST_P(SceneGuardTest, SomeoneWhoWasFoundStaysCoveredWhenTheDarkBlindsTheDetector) {
  const Script night = [](Point at, double seconds) {
    return seconds < 3 ? stands(0)(at, seconds) : Tone{30};
  };
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  EXPECT_EQ(filled(camera.play(night, 8), far_corner), 0);
  EXPECT_TRUE(camera.always_covers(stander));
}

TEST_P(SceneGuardTest, ALaterLookFindsSomeoneWhomTheFirstMissed) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  camera.detector->set(Mode::blind);
  EXPECT_EQ(filled(camera.play(stands(0), 3)), 0);
  camera.detector->set(Mode::sees);
  camera.skip_to(62);
  EXPECT_EQ(filled(camera.play(stands(0), 63), stander), 1);
}

TEST_P(SceneGuardTest, SomeoneInsideAnothersBoxStaysCoveredWhenTheOtherLeaves) {
  static constexpr Box child{0.6, 0.55, 0.68, 0.8};
  struct FindsBothOnce final : PersonDetector {
    std::vector<Detection> detect(const RgbImage& /*image*/) const override {
      if (has_looked.exchange(true)) return {};
      return {{bounding_box(stander, child), 0.99F}, {child, 0.99F}};
    }
    mutable std::atomic<bool> has_looked = false;
  };
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  camera.lent.looks = looks_with(std::make_shared<FindsBothOnce>());
  const Outcome& later = camera.play(with_someone_in(child, 0, stands(0, 3)), 10);
  EXPECT_EQ(filled(later, {0.4, 0.3, 0.5, 0.4}), 0);
  EXPECT_TRUE(camera.always_covers(child));
}

TEST_P(SceneGuardTest, ALiveCameraStaysCoveredButRunsOnWhileTheDetectorHangsOrFails) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill);
  camera.lent.live = true;
  camera.detector->set(Mode::hangs);
  camera.play(wall_with([](double) { return nobody; }), 3);
  camera.detector->set(Mode::fails);
  double time = 3;
  const auto play_on = [&] { return camera.play(stands(1e9), time += 1); };
  ASSERT_TRUE(wait_until([&] { return play_on(), camera.detector->calls >= 2; }));
  EXPECT_TRUE(camera.always_covers({}));
  camera.detector->set(Mode::sees);
  EXPECT_TRUE(wait_until([&] { return filled(play_on()) == 0; }));
}

TEST_P(SceneGuardTest, ARelearnKeepsTheCoverOfSomeoneWhomNoDetectorSees) {
  const Script infrared = [](Point at, double seconds) {
    const Tone tone = stands(2, 8)(at, seconds);
    if (seconds < 4) return tone;
    return Tone{seconds < 8 && inside(at, stander) ? 140 + tone.y : tone.y * 3 / 4};
  };
  for (const std::string& redact : {fill, fill_unchecked}) {
    for (const Script& script : {lit_by(stands(2, 8), dims_at_4), infrared}) {
      GuardedCamera camera(GetParam(), "graphcut, " + redact);
      camera.detector->set(Mode::blind);
      const Outcome relearned = camera.play(script, 7.9);
      EXPECT_EQ(coverage(*relearned.mask), 0);
      EXPECT_EQ(filled(relearned, far_corner), 0);
      EXPECT_TRUE(camera.always_covers(stander, 2));
      EXPECT_EQ(filled(camera.play(script, 16)), 0);
    }
  }
}

TEST_P(SceneGuardTest, ARelearnKeepsNoCoverWhereSomeoneHasLeftMeanwhile) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
  EXPECT_EQ(filled(camera.play(lit_by(stands(2, 4.2), dims_at_4), 6.5)), 0);
}

TEST_P(SceneGuardTest, ANewPictureSizeKeepsTheCover) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
  camera.play(stands(2), 3);
  camera.size = {240, 180};
  EXPECT_EQ(filled(camera.play(stands(2), 6), far_corner), 0);
  EXPECT_TRUE(camera.always_covers(stander, 2));
}

TEST_P(SceneGuardTest, ADipInLightReturnsToTheOldScene) {
  for (const double length : {0.6, 3.0}) {
    GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
    const auto dip = [&](double seconds) { return seconds >= 4 && seconds < 4 + length ? 0.4 : 1; };
    const Outcome& after = camera.play(lit_by(stands(2), dip), 5 + length);
    EXPECT_GT(f_measure(*after.mask, stander), 0.95) << length;
    EXPECT_EQ(filled(after, far_corner), 0) << length;
    EXPECT_TRUE(camera.always_covers(stander, 2)) << length;
  }
}

TEST_P(SceneGuardTest, AnAddedFilterKeepsSomeoneInTheMask) {
  for (const std::string filter : {"median", "gaussian: {size: 9}", "adjust: {gain: 0.6}"}) {
    GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
    camera.play(stands(2), 3);
    camera.set_stages(fmt::format("{}, graphcut, {}", filter, fill_unchecked));
    const Outcome& after = camera.play(stands(2), 6);
    EXPECT_GT(coverage(*after.mask, stander), 0.95) << filter;
    EXPECT_EQ(filled(after, far_corner), 0) << filter;
    EXPECT_TRUE(camera.always_covers(stander, 2)) << filter;
  }
}

TEST_P(SceneGuardTest, ARedactThatStartsInMidStreamCoversAllForItsHold) {
  const std::string threshold = "graphcut: {model: threshold, level: 255}";
  GuardedCamera camera(GetParam(), threshold);
  camera.play(stands(0), 2);
  camera.set_stages(threshold + ", " + fill);
  EXPECT_EQ(filled(camera.play(stands(0), 2.2)), 1);
  EXPECT_EQ(filled(camera.play(stands(0), 2.3)), 0);
}

TEST_P(SceneGuardTest, TurningTheDetectorOnChecksTheSceneInUse) {
  GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
  camera.play(stands(0), 2.9);
  camera.set_stages("graphcut, " + fill);
  EXPECT_EQ(filled(camera.play(stands(0), 4), far_corner), 0);
  EXPECT_TRUE(camera.always_covers(stander, 3));
}

TEST_P(SceneGuardTest, ADarkHeadThatIsTooFaintForTheMaskIsCovered) {
  const auto head = [](double seconds) {
    const double x = 0.3 * (seconds - 4);
    return seconds < 4 ? nobody : Box{x, 0.3, x + 0.08, 0.42};
  };
  const Script script = [&](Point at, double seconds) {
    const int features = static_cast<int>(at.y * 60) % 2 * 5;
    return Tone{inside(at, head(seconds)) ? 22 + features : 36};
  };
  GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
  EXPECT_EQ(filled(camera.play(script, 3.9)), 0);
  for (int frame = 40; frame < 60; ++frame) {
    const Outcome& outcome = camera.play(script, frame / 10.0);
    EXPECT_EQ(coverage(*outcome.mask), 0) << frame;
    EXPECT_EQ(filled(outcome, head(frame / 10.0)), 1) << frame;
  }
}

}  // namespace
}  // namespace cutwater::test
