// Default redaction with the real person detector, on stills of OpenCV's sample footage.

#include <filesystem>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/reloading.hpp"
#include "tests/support/player.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// In this square of the footage a man stands in frame 0, and there is nobody in frame 100.
constexpr int with_man = 0, without_man = 100;
constexpr Size square{176, 176};
constexpr Box head{102.0 / 176, 59.0 / 176, 116.0 / 176, 73.0 / 176};
constexpr Box lawn{0, 0.8, 0.2, 1};
const std::string fill = "redact: {style: fill, color: white}";

/// One frame of the footage, repeated with a camera's noise.
Footage still(int frame, int frames, const std::string& filters = "null", Size size = square) {
  return {.size = size,
          .frame_rate = 10,
          .frames = frames,
          .source = fmt::format("movie=/usr/share/doc/opencv-doc/examples/data/vtest.avi,"
                                "trim=start_frame={}:end_frame={},crop=176:176:160:160,{},"
                                "loop=-1:1,setpts=N/10/TB,noise=c0s=3:c0f=t",
                                frame, frame + 1, filters)};
}

bool is_filled(const Luma& frame, const Box& box) { return frame.mean(box) > 225; }

testing::AssertionResult never_bare(const std::vector<Luma>& frames, const Box& box = head) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!is_filled(frames[i], box)) return testing::AssertionFailure() << "bare in frame " << i;
  }
  if (frames.empty() || is_filled(frames.back(), lawn)) {
    return testing::AssertionFailure() << "the picture is still wholly covered";
  }
  return testing::AssertionSuccess();
}

class PeopleInFiles : public testing::Test {
 protected:
  Finished process(Command arguments, const std::string& redact = fill) const {
    arguments.insert(arguments.begin(), "process");
    arguments.insert(arguments.end(), {"--stage", "graphcut", "--stage", redact});
    return cutwater(arguments, {.folder = folder.path()});
  }

  std::vector<Luma> redacted(const Footage& footage, const std::string& redact = fill) const {
    const Finished done = process({write_footage(folder / "in.mkv", footage), "-o", "-"}, redact);
    EXPECT_EQ(done.status, 0) << done.errors;
    return decode(folder.write("out.y4m", done.output));
  }

  const TempFolder folder;
};

TEST_F(PeopleInFiles, AManWhoStandsFromTheStartIsCoveredTheSameWayInEveryRun) {
  const auto frames = redacted(still(with_man, 20));
  EXPECT_TRUE(never_bare(frames));
  EXPECT_EQ(redacted(still(with_man, 20)).back().samples, frames.back().samples);
  EXPECT_FALSE(never_bare(
      redacted(still(with_man, 20), "redact: {style: fill, color: white, find_people: false}")));
}

TEST_F(PeopleInFiles, ASmallManInALargePictureIsCovered) {
  // He is 45 pixels tall, and stands where tiles meet.
  Footage footage = still(with_man, 6, "scale=88:88,pad=1920:1080:906:490:gray", {1920, 1080});
  footage.frame_rate = 1;
  footage.source += ",setpts=N/TB";
  footage.frames = 8;
  EXPECT_TRUE(
      never_bare(redacted(footage), {957.0 / 1920, 519.0 / 1080, 964.0 / 1920, 527.0 / 1080}));
}

TEST_F(PeopleInFiles, ContinuousInputsGiveWhatTheWholeRecordingWould) {
  const auto write_raw = [&](const char* name, Footage footage) {
    footage.options = {"-c:v", "wrapped_avframe"};
    write_footage(folder / name, footage);
  };
  write_raw("2.y4m", still(without_man, 20));
  write_raw("1.y4m", still(with_man, 10));
  ASSERT_EQ(process({"2.y4m", "1.y4m", "-o", "out/{name}.y4m", "--continuous"}).status, 0);
  const auto second = decode(folder / "out/1.y4m");
  EXPECT_TRUE(never_bare(second));
  EXPECT_FALSE(is_filled(second.at(0), lawn));

  const std::string rest = read_file(folder / "1.y4m");
  folder.write("whole.y4m", read_file(folder / "2.y4m") + rest.substr(rest.find("FRAME")));
  ASSERT_EQ(process({"whole.y4m", "-o", "out/whole.y4m"}).status, 0);
  const auto whole = decode(folder / "out/whole.y4m");
  ASSERT_EQ(whole.size(), 30);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_EQ(second.at(i).samples, whole[20 + i].samples) << i;
}

TEST(PersonModel, AConfigThatNeedsAMissingOrBadOneIsRefused) {
  const TempFolder folder;
  const auto attempt = [&](Command command, const char* model, const char* redact) {
    const fs::path config = folder.write(
        "config.yaml", fmt::format("person_model: {}\nstate_dir: none\n"
                                   "cameras: {{a: {{source: a.mp4, stages: [graphcut, {}]}}}}",
                                   model, redact));
    command.push_back(config);
    return cutwater(command);
  };
  const Finished missing = attempt({"check"}, "absent.onnx", "redact");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.errors, AllOf(HasSubstr("absent.onnx"), HasSubstr("find_people: false")));
  EXPECT_EQ(attempt({"check"}, "absent.onnx", "redact: {find_people: false}").status, 0);

  const std::string listen = fmt::format("127.0.0.1:{}", free_port());
  folder.write("bad.onnx", "not a model");
  for (const Command& command :
       {Command{"check"}, Command{"run", "--http-listen", listen, "--config"}}) {
    const Finished bad = attempt(command, "bad.onnx", "redact");
    EXPECT_EQ(bad.status, 2);
    EXPECT_THAT(bad.errors, AllOf(HasSubstr("bad.onnx"), HasSubstr("find_people: false")));
  }
}

/// Every frame that the daemon makes is recorded, and then checked.
class PeopleOnCamera : public testing::Test {
 protected:
  std::string config(const std::string& name = "a", const std::string& filters = "") const {
    return fmt::format(
        "state_dir: '{}'\ncameras: {{{}: {{source: '{}', stall_timeout: 60s, "
        "stages: [{}graphcut, {}], outputs: [record: {{dir: '{}'}}]}}}}",
        (folder / "state").string(), name, camera.url(), filters, fill, (folder / name).string());
  }

  /// Waits until a part of the picture is shown, or until it is not.
  bool lawn_is(bool shown, const RunningDaemon& daemon, const std::string& name = "a") const {
    return wait_until([&] {
      const Reply jpeg = daemon.get("/api/cameras/" + name + "/snapshot.jpg");
      return jpeg.status == 200 &&
             is_filled(decode(folder.write("now.jpg", jpeg.body)).at(0), lawn) != shown;
    });
  }

  bool settles(const RunningDaemon& daemon, const std::string& name = "a") const {
    return daemon.processes(name, 8) && lawn_is(true, daemon, name) && daemon.processes(name, 3);
  }

  std::vector<Luma> recorded(const std::string& name = "a") const {
    std::vector<Luma> frames;
    for (const auto& file : files_in(folder / name)) {
      std::ranges::move(decode(file), std::back_inserter(frames));
    }
    return frames;
  }

  const TempFolder folder;
  TestCamera camera{Clip::make(still(with_man, 10))};
};

TEST_F(PeopleOnCamera, AManWhoStandsStaysCoveredThroughAStartAndARestart) {
  for (int run = 0; run < 2; ++run) {
    RunningDaemon daemon(config());
    ASSERT_TRUE(settles(daemon));
    EXPECT_EQ(daemon.metric("cutwater_people_held"), 1);
    ASSERT_EQ(daemon.stop(), 0);
    EXPECT_EQ(files_in(folder / "state/scenes").size(), 1);
  }
  EXPECT_TRUE(never_bare(recorded()));
}

TEST_F(PeopleOnCamera, AManWhoCameDuringARestartIsInTheMask) {
  camera.set_clip(Clip::make(still(without_man, 10)));
  RunningDaemon first(config());
  ASSERT_TRUE(settles(first));
  ASSERT_EQ(first.stop(), 0);
  fs::remove_all(folder / "a");

  camera.set_clip(Clip::make(still(with_man, 10)));
  RunningDaemon second(config());
  ASSERT_TRUE(settles(second));
  EXPECT_GT(second.metric("cutwater_foreground_ratio"), 0.02);
  EXPECT_EQ(second.metric("cutwater_people_held"), 0);
  ASSERT_EQ(second.stop(), 0);
  EXPECT_TRUE(never_bare(recorded()));
}

TEST_F(PeopleOnCamera, ASavedSceneIsBlankedWhenAPolygonIsAddedWhileTheCameraIsDown) {
  RunningDaemon daemon(config());
  ASSERT_TRUE(settles(daemon));
  const auto saved_bytes = [&] { return file_size(files_in(folder / "state/scenes").at(0)); };
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_GT(saved_bytes(), square.area());

  camera.stop();
  RunningDaemon next(
      config("a", "redact: {foreground: false, polygons: [[[0, 0], [1, 0], [1, 1]]]}, "));
  ASSERT_EQ(next.stop(), 0);
  EXPECT_LT(saved_bytes(), 1000);
}

TEST_F(PeopleOnCamera, AManWhoStandsStaysCoveredWhenAReloadAddsAFilterOrRenamesTheCamera) {
  RunningDaemon daemon(config());
  ASSERT_TRUE(settles(daemon));
  ASSERT_TRUE(reload(daemon, config("a", "median, ")));
  ASSERT_TRUE(settles(daemon));
  ASSERT_TRUE(reload(daemon, config("b", "median, ")));
  ASSERT_TRUE(settles(daemon, "b"));
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(never_bare(recorded("a")));
  EXPECT_TRUE(never_bare(recorded("b")));
}

TEST_F(PeopleOnCamera, AManWhoStandsStaysCoveredThroughChangesOfLightUntilHeLeaves) {
  const std::string dim = "lutyuv=y=16+(val-16)*0.5", infrared = "hue=s=0";
  RunningDaemon daemon(config());
  ASSERT_TRUE(settles(daemon));
  for (const std::string& light : {dim, infrared}) {
    camera.set_clip(Clip::make(still(with_man, 10, light)));
    ASSERT_TRUE(lawn_is(false, daemon));
    ASSERT_TRUE(settles(daemon));
  }
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(never_bare(recorded()));

  camera.set_clip(Clip::make(still(without_man, 10, infrared)));
  const RunningDaemon next(config());
  ASSERT_TRUE(settles(next));
  EXPECT_TRUE(wait_until([&] { return next.metric("cutwater_people_held") == 0; }));
}

}  // namespace
}  // namespace cutwater::test
