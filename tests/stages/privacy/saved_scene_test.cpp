// Scenes that do not come from a warm-up: saved ones, and the user's image.

#include <filesystem>

#include <stb/stb_image_write.h>

#include "stages/privacy/scene/store.hpp"
#include "tests/stages/privacy/guarded_camera.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_folder.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;

const Script empty = stands(1e9);

class SavedSceneTest : public StageTest {
 protected:
  /// One run of the program with the same folder.
  std::unique_ptr<GuardedCamera> run_for(double seconds, const Script& script,
                                         const std::string& redact = fill) const {
    SceneStore store(folder / "scenes");
    auto camera = std::make_unique<GuardedCamera>(GetParam(), "graphcut, " + redact);
    camera->lent.saved_scene = store.open("key", 0);
    camera->play(script, seconds);
    return camera;
  }

  fs::path file() const { return fs::directory_iterator(folder / "scenes")->path(); }
  SavedScene saved() const { return SavedScene::decode(read_file(file()), "key").value(); }

  const TempFolder folder;
};

INSTANTIATE_TEST_SUITE_P(, SavedSceneTest, testing::Values(Backend::cpu, Backend::cuda),
                         backend_name);

TEST_P(SavedSceneTest, ARestartNeedsNoLookAndSeesWhoHasComeSince) {
  run_for(2, empty);
  const auto camera = run_for(3, stands(0));
  EXPECT_EQ(camera->detector->calls, 0);
  EXPECT_EQ(filled(camera->outcomes[4]), 1);
  EXPECT_EQ(filled(camera->outcomes[6], far_corner), 0);
  EXPECT_GT(f_measure(*camera->outcomes.back().mask, stander), 0.95);
  EXPECT_TRUE(camera->always_covers(stander));
}

TEST_P(SavedSceneTest, OnlyItsOwnerCanReadIt) {
  run_for(2, empty);
  EXPECT_EQ(fs::status(folder / "scenes").permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(file()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_P(SavedSceneTest, ItHoldsNeitherAPersonNorAPolygonsContent) {
  run_for(2, stands(0),
          "redact: {foreground: true, polygons: [[[0, 0], [0.2, 0], [0.2, 0.2], [0, 0.2]]]}");
  const Picture picture = saved().picture;
  const OwnedPlane colored =
      paint(picture.cb.size(), [&](int x, int y) { return picture.cb.at(x, y) != 128; });
  for (const Box& box : {stander, far_corner}) {
    EXPECT_EQ(coverage(picture.y, box), 0);
    EXPECT_EQ(coverage(colored, box), 0);
  }
  EXPECT_EQ(coverage(picture.y, {0.7, 0, 1, 1}), 1);
}

TEST_P(SavedSceneTest, AHeldPlaceOutlivesARestartUnlessItIsEmptyByThen) {
  run_for(2, stands(0));
  EXPECT_TRUE(run_for(3, stands(0))->always_covers(stander));
  const auto camera = run_for(8, empty);
  EXPECT_EQ(filled(camera->outcomes[30], stander), 1) << "one or two empty looks must not do";
  EXPECT_EQ(filled(camera->outcomes.back()), 0);
}

TEST_P(SavedSceneTest, ASceneThatNoDetectorHasCheckedIsCheckedAfterARestart) {
  run_for(2, stands(0), fill_unchecked);
  EXPECT_TRUE(run_for(2, stands(0))->always_covers(stander));
}

TEST_P(SavedSceneTest, WhereAPolygonHasBeenRemovedIsChecked) {
  run_for(2, empty,
          "redact: {foreground: true, polygons: [[[0.3, 0], [0.7, 0], [0.7, 1], [0.3, 1]]]}");
  const auto camera = run_for(2, stands(0));
  EXPECT_TRUE(camera->always_covers(stander));
  EXPECT_EQ(filled(camera->outcomes.back(), far_corner), 0);
}

TEST_P(SavedSceneTest, AnotherViewIsLearnedAnewWithNoSceneChange) {
  run_for(2, empty);
  const auto camera = run_for(3.5, lit_by(stands(0), [](double) { return 0.6; }));
  EXPECT_TRUE(camera->always_covers(stander));
  EXPECT_EQ(filled(camera->outcomes.back(), far_corner), 0);
  for (const Outcome& outcome : camera->outcomes) ASSERT_FALSE(outcome.findings->scene_changed);
}

TEST_P(SavedSceneTest, ADamagedFileIsLearnedAnewAndReplaced) {
  run_for(2, empty);
  const std::string good = read_file(file());
  EXPECT_FALSE(SavedScene::decode(good, "another key"));
  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  for (const std::string& bytes :
       {std::string(), good.substr(0, 20), good.substr(0, 999), flipped}) {
    folder.write(file(), bytes);
    const auto camera = run_for(2, stands(0));
    EXPECT_TRUE(camera->always_covers(stander));
    EXPECT_EQ(saved().places.size(), 1);
  }
}

TEST_P(SavedSceneTest, WithNoFolderItStillPassesToARenamedCamera) {
  SceneStore store(std::nullopt);
  for (const Script& script : {empty, stands(0)}) {
    GuardedCamera camera(GetParam(), "graphcut, " + fill_unchecked);
    camera.lent.saved_scene = store.open("key", 0);
    EXPECT_EQ(coverage(*camera.play(script, 2).mask, stander) > 0.9,
              script({0.5, 0.5}, 0).cb == 150);
  }
}

TEST_P(SavedSceneTest, TheNextGuardOfASourceKeepsTheCoverThoughTheLightHasChanged) {
  constexpr Box found{0.1, 0.4, 0.2, 0.9};
  const Script both = with_someone_in(found, 0, stands(3));
  // A renamed camera opens the store again. After a failed frame, new steps get the same slot.
  for (const bool renamed : {true, false}) {
    SceneStore store(std::nullopt);
    GuardedCamera first(GetParam(), "graphcut, " + fill), next(GetParam(), "graphcut, " + fill);
    first.lent.saved_scene = store.open("key", 0);
    first.play(both, 4);
    next.lent.saved_scene = renamed ? store.open("key", 0) : first.lent.saved_scene;
    next.detector->set(StandInDetector::Mode::blind);
    const Script dimmed = lit_by(with_someone_in(found, 0, stands(0)), [](double) { return 0.55; });
    EXPECT_EQ(filled(next.play(dimmed, 8), {0.8, 0, 1, 1}), 0) << renamed;
    EXPECT_TRUE(next.always_covers(stander)) << renamed;
    EXPECT_TRUE(next.always_covers(found)) << renamed;
  }
}

TEST_P(SavedSceneTest, SomeoneWhomARelearnAbsorbedIsBlankInItAndCoveredAfterARestart) {
  const auto dimmed = [](double) { return 0.55; };
  run_for(8, lit_by(stands(2), dims_at_4), fill_unchecked);
  EXPECT_EQ(coverage(saved().picture.y, stander), 0);
  EXPECT_TRUE(run_for(3, lit_by(stands(0), dimmed), fill_unchecked)->always_covers(stander));

  const auto camera = run_for(2, lit_by(empty, dimmed), fill_unchecked);
  camera->skip_to(310);
  EXPECT_EQ(filled(camera->play(lit_by(empty, dimmed), 312)), 0) << "they left while it was down";
}

TEST_P(SavedSceneTest, AConfigThatHidesMoreBlanksTheFileThoughNoFrameComes) {
  run_for(2, stands(0));
  const SavedScene before = saved();
  {
    SceneStore store(folder / "scenes");
    const auto outdated = store.open("key", 0);
    EXPECT_TRUE(store.open("key", 1)->take().value().has_picture());
    outdated->save(before);
  }
  EXPECT_FALSE(saved().has_picture());
  EXPECT_EQ(saved().places, before.places);
  EXPECT_TRUE(run_for(2, stands(0), fill_unchecked)->always_covers(stander));
}

TEST_P(SavedSceneTest, ASceneThatWasCheckedBehindABlurIsCheckedAgainWithoutIt) {
  {
    SceneStore store(folder / "scenes");
    GuardedCamera blurred(GetParam(), "gaussian, graphcut, " + fill);
    blurred.detector->set(StandInDetector::Mode::blind);
    blurred.lent.saved_scene = store.open("key", 0);
    blurred.play(stands(0), 2);
  }
  EXPECT_EQ(run_for(2, stands(0))->outcomes.back().findings->people_held, 1);
}

TEST_P(SavedSceneTest, TheUsersImageOfAnySizeIsAStart) {
  const Picture wall = film(empty, 0, {.size = {320, 240}, .noise = 0})[0].picture;
  const RgbImage image = to_rgb(wall, {}, wall.size());
  const fs::path png = folder / "empty.png";
  ASSERT_NE(stbi_write_png(png.c_str(), 320, 240, 3, image.pixels.data(), 0), 0);
  const std::string graphcut = "graphcut: {background: '" + png.string() + "'}";

  GuardedCamera whole(GetParam(), graphcut);
  EXPECT_TRUE(whole.play(stands(0), 0.7).findings->trusted);
  EXPECT_GT(f_measure(*whole.play(stands(0), 5).mask, stander), 0.95);
  GuardedCamera cropped(GetParam(), "crop: {box: [0.25, 0, 0.75, 1]}, " + graphcut);
  EXPECT_GT(f_measure(*cropped.play(stands(0), 1).mask, {0.3, 0.3, 0.6, 0.8}), 0.95);
}

TEST(BackgroundImage, IsRefusedIfItIsNoImageOrTheModelLearnsNothing) {
  const TempFolder folder;
  const std::string file = folder.write("a.png", "text").string();
  EXPECT_THAT(refusal([&] { stages_from("[graphcut: {background: '" + file + "'}]"); }),
              testing::HasSubstr("cannot read"));
  EXPECT_THAT(
      refusal([] { stages_from("[graphcut: {model: threshold, level: 1, background: a}]"); }),
      testing::HasSubstr("needs `model: motion`"));
}

}  // namespace
}  // namespace cutwater::test
