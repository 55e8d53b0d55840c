#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/record/archive.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

Picture noise(int index) { return noise_picture(small, index); }

class RecordTest : public testing::Test {
 protected:
  std::string output(const std::string& settings = "") const {
    return fmt::format("record: {{dir: '{}', {}}}", dir.string(), settings);
  }

  std::string yaml(const std::string& settings = "") const {
    return fmt::format("[{}]", output(settings));
  }

  /// The levels of all segments, one after another.
  std::vector<int> recorded() const {
    std::vector<int> all;
    for (const fs::path& file : files_in(dir)) {
      for (const int level : levels_in(file)) all.push_back(level);
    }
    return all;
  }

  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files_in(dir)) bytes += fs::file_size(file);
    return bytes;
  }

  static void expect_frames(const std::vector<int>& levels, int first, std::size_t count) {
    ASSERT_EQ(levels.size(), count);
    for (std::size_t i = 0; i < count; ++i) EXPECT_NEAR(levels[i], level_of(first + i), 1) << i;
  }

  TempFolder folder;
  const fs::path dir = folder / "caméra: 100%d";
};

TEST_F(RecordTest, SegmentsPlayAloneAndTogetherHoldEveryFrame) {
  OutputRig camera(yaml("segment: 1s"));
  camera.send(130);
  camera.close();
  EXPECT_GE(files_in(dir).size(), 3);
  for (const fs::path& file : files_in(dir)) {
    EXPECT_THAT(file.filename().string(),
                testing::MatchesRegex(R"(lobby_record_20[0-9]{6}T[0-9]{6}\.[0-9]{3}Z\.mp4)"));
  }
  expect_frames(recorded(), 0, 130);
  EXPECT_EQ(camera.tally.sent, 130);
}

TEST_F(RecordTest, TheBuiltinEncoderKeepsEveryFrameAndItsKeyframeInterval) {
  OutputRig camera(yaml("encoder: builtin, qp: 20, keyframe_interval: 400ms, segment: 1s"));
  camera.send(50);
  EXPECT_EQ(camera.status().encoder, "builtin");
  camera.close();
  expect_frames(recorded(), 0, 50);
  const std::string flags = output_of({"ffprobe", "-v", "error", "-show_entries", "packet=flags",
                                       "-of", "csv=p=0", "file:" + files_in(dir).at(0).string()});
  EXPECT_EQ(std::ranges::count(flags, 'K'), 3);
}

TEST_F(RecordTest, OutputsWithEqualSettingsShareAnEncoder) {
  OutputRig camera(fmt::format("[{}, {}]", output("name: a"), output("name: b")));
  camera.send(10);
  camera.close();
  EXPECT_EQ(camera.tally.encoded, 10);
  EXPECT_EQ(recorded().size(), 20);
}

TEST_F(RecordTest, AChangeOfSizeStartsASegment) {
  OutputRig camera(yaml());
  camera.send(5);
  camera.send(5, [](int) { return flat_picture({64, 48}, 100); });
  camera.close();
  const auto files = files_in(dir);
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(stream_of(files[0], "width,height"), "160,120");
  EXPECT_EQ(stream_of(files[1], "width,height"), "64,48");
}

TEST_F(RecordTest, AnOutageEndsTheSegmentAndNoSignalIsNotRecorded) {
  output::RtspServer server({.port = 0});
  OutputRig camera(fmt::format("[{}, rtsp]", output()), &server);
  camera.send(5);
  camera.go_down();
  const Player viewer(server.url("lobby"));
  ASSERT_TRUE(viewer.plays());
  camera.send(5);
  camera.close();
  EXPECT_EQ(files_in(dir).size(), 2);
  expect_frames(recorded(), 0, 10);
}

TEST_F(RecordTest, FramesWhoseTimeRepeatsOrFallsAreAllKept) {
  OutputRig camera(yaml());
  const std::vector times{5, 6, 6, 6, 2, 3, 4};
  for (int i = 0; i < std::ssize(times); ++i) {
    camera.outputs->on_result(result_of(OutputRig::numbered(i), times[i]));
  }
  ASSERT_TRUE(wait_until([&] { return camera.tally.sent == std::ssize(times); }));
  camera.close();
  expect_frames(recorded(), 0, times.size());
}

TEST_F(RecordTest, ASlowCamerasFramesDoNotQueueForSecondsAtTheEncoder) {
  struct HeldUp final : output::OutputObserver {
    void on_output_latency(std::string_view, Duration) override {}
    void on_output_error(std::string_view, std::string_view) override {}
    void on_output_dropped(std::string_view) override { ++dropped; }
    void on_encode_time(Duration) override {
      ++encoded;
      released.wait(false);
    }

    std::atomic<int> encoded = 0;
    std::atomic<int> dropped = 0;
    std::atomic<bool> released = false;
  } encoder;
  output::CameraOutputs outputs("lobby", {{"record", {}, output::Record{dir}}}, {}, nullptr,
                                encoder);
  for (int second = 0; second < 5; ++second) {
    outputs.on_result(result_of(OutputRig::numbered(second), second * fps));
    EXPECT_TRUE(wait_until([&] { return encoder.encoded == 1; }));
  }
  encoder.released = true;
  encoder.released.notify_all();
  ASSERT_TRUE(wait_until([&] { return encoder.encoded + encoder.dropped == 5; }));
  EXPECT_EQ(encoder.dropped, 3);
}

TEST_F(RecordTest, NvencByNameDoesNotFallBackButAutoDoes) {
  constexpr int absent_gpu = 99;
  OutputRig camera(fmt::format("[{}, {}]", output(), output("name: strict, encoder: nvenc")),
                   nullptr, absent_gpu);
  camera.play();
  ASSERT_TRUE(wait_until([&] { return camera.tally.sent > 0 && !camera.status(1).error.empty(); }));
  EXPECT_EQ(camera.status(0).encoder, "x264");
  EXPECT_THAT(camera.status(1).error, HasSubstr("cuda:99 has no NVENC"));
}

TEST_F(RecordTest, BitrateIsMetByBothCodecs) {
  for (const std::string codec : {"h264", "mjpeg"}) {
    fs::remove_all(dir);
    OutputRig camera(yaml("bitrate: 1500k, codec: " + codec));
    camera.send(4 * fps, noise);
    camera.close();
    EXPECT_EQ(stream_of(files_in(dir).at(0), "codec_name"), codec);
    EXPECT_NEAR(8.0 * bytes_on_disk() / 4, 1.5e6, 0.3e6) << codec;
  }
}

TEST_F(RecordTest, OnlyItsOwnZonesStartIt) {
  OutputRig camera(yaml("when: motion, zones: [yard]"));
  camera.outputs->set_motion(0b01);
  camera.send(30);
  ASSERT_THAT(files_in(dir), IsEmpty());
  camera.outputs->set_motion(0b10);
  camera.send(1);
  camera.close();
  expect_frames(recorded(), 0, 31);
}

TEST_F(RecordTest, MaxFpsThinsOutOnlyItsOwnOutput) {
  OutputRig camera(fmt::format("[{}, {}]", output("name: all"), output("name: few, max_fps: 5")));
  camera.send(25);
  camera.close();
  expect_frames(levels_in(files_in(dir).at(0)), 0, 25);
  EXPECT_EQ(levels_in(files_in(dir).at(1)).size(), 5);
}

TEST_F(RecordTest, OnMotionItKeepsTheTimeBeforeAndAfter) {
  OutputRig camera(yaml("when: motion, before: 1s, after: 1s"));
  camera.send(140);
  ASSERT_THAT(files_in(dir), IsEmpty());
  camera.outputs->set_motion(true);
  camera.send(10);
  camera.outputs->set_motion(false);
  camera.send(120);
  camera.close();
  // Frames 115 to 174 are asked for, and keyframes come every 50.
  expect_frames(recorded(), 100, 100);
}

TEST_F(RecordTest, TheTimeBeforeAMotionDoesNotReachBackPastAChangeOfStages) {
  OutputRig camera(yaml("when: motion, before: 10s"));
  camera.send(30);
  camera.outputs->on_stages_changed();
  camera.send(10);
  camera.outputs->set_motion(true);
  camera.send(10);
  camera.close();
  expect_frames(recorded(), 30, 20);
}

TEST_F(RecordTest, NamesAreInUtcAndATakenOneIsNotOverwritten) {
  output::Archive archive(dir, {"a_", ".mp4"}, {});
  const WallClock::time_point time{1'000'000'000s + 999ms};
  EXPECT_EQ(archive.create(time).path.filename(), "a_20010909T014640.999Z.mp4");
  EXPECT_EQ(archive.create(time).path.filename(), "a_20010909T014641.000Z.mp4");
}

}  // namespace
}  // namespace cutwater::test
