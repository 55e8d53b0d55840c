// Outputs of the camera's own packets, sound, and HLS, in simulated time.

#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/hls/playlist.hpp"
#include "output/hls/segment_cutter.hpp"
#include "output/record/clip.hpp"
#include "tests/output/packet_camera.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using output::HlsPlaylist;
using testing::AllOf;
using testing::HasSubstr;
using testing::SizeIs;

auto are_in_step(std::size_t beeps) {
  return AllOf(SizeIs(beeps), testing::Each(testing::DoubleNear(0, 0.08)));
}

class SourceRecording : public testing::Test {
 protected:
  std::string record(const std::string& settings = "") const {
    return fmt::format("[record: {{dir: '{}', view: source, {}}}]", folder.path().string(),
                       settings);
  }

  static void expect_frames(const fs::path& file, int first, std::size_t count) {
    const std::vector<int> levels = levels_in(file);
    ASSERT_EQ(levels.size(), count);
    EXPECT_NEAR(levels.front(), level_of(first), 1);
    EXPECT_TRUE(are_consecutive(levels));
  }

  TempFolder folder;
};

TEST_F(SourceRecording, OnMotionKeepsTheTimeBeforeAndAfterWithItsSound) {
  PacketCamera camera(record("when: motion, before: 1s, after: 1s, audio: true"));
  for (int frame = 0; frame < 200; ++frame) {
    camera.outputs->set_motion(frame >= 100 && frame < 110 ? 1 : 0);
    camera.send_unpaced();
  }
  camera.close();
  // Frames 75 to 134 are asked for, and keyframes come every 10.
  ASSERT_THAT(files_in(folder.path()), SizeIs(1));
  expect_frames(files_in(folder.path())[0], 70, 70);
  EXPECT_THAT(beep_delays(files_in(folder.path())[0]), are_in_step(2));
}

TEST_F(SourceRecording, LosesNoFrameWhenAReloadEditsIt) {
  PacketCamera camera(record());
  camera.send(25);
  camera.stop_all_but(record("keep: 1d"));
  // More than its queue holds, with many keyframes.
  for (int frame = 0; frame < 400; ++frame) camera.send_unpaced();
  camera.start(record("keep: 1d"));
  camera.send_unpaced();
  camera.close();
  const auto files = files_in(folder.path());
  ASSERT_THAT(files, SizeIs(2));
  expect_frames(files[0], 0, 25);
  expect_frames(files[1], 20, 406);
}

TEST_F(SourceRecording, NeverReachesBackToAnEarlierSource) {
  PacketCamera camera(record());
  camera.send(25);
  camera.stop_all_but(record("keep: 1d"));
  camera.go_down(5);
  camera.start(record("keep: 1d"));
  camera.send(10);
  camera.close();
  expect_frames(files_in(folder.path()).at(1), 30, 10);
}

TEST_F(SourceRecording, HoldsMjpegAndTagsH265ForApplesPlayers) {
  for (const Codec codec : {Codec::mjpeg, Codec::h265}) {
    PacketCamera camera(record(), numbered_with_keyframes(10, codec));
    camera.send(15);
    camera.close();
    const fs::path file = files_in(folder.path()).back();
    EXPECT_THAT(levels_in(file), SizeIs(15));
    EXPECT_EQ(stream_of(file, "codec_name,codec_tag_string"),
              codec == Codec::mjpeg ? "mjpeg,mp4v" : "hevc,hvc1");
  }
}

TEST_F(SourceRecording, IsMarkedSoThatALaterConfigDoesNotServeItUnredacted) {
  const auto start = WallClock::now();
  PacketCamera camera(record("unredacted: true"), numbered_footage(), true);
  camera.send(15);
  camera.close();
  output::Recording recording{.dir = folder.path(), .prefix = "lobby_record_"};
  EXPECT_FALSE(output::ClipJoiner::open(recording, start, start + 1h));
  recording.is_unredacted = true;
  EXPECT_TRUE(output::ClipJoiner::open(recording, start, start + 1h));
}

/// Fetches each file that the playlist of `lobby` names, once.
struct HlsDownload {
  HlsDownload() { update(); }

  void update() {
    const auto index = playlist->index();
    std::istringstream lines(index ? *index : "");
    for (std::string name; std::getline(lines, name);) {
      if (name.starts_with("#EXT-X-MAP")) name = name.substr(16, name.size() - 17);
      if (name.starts_with('#') || std::ranges::count(names, name) > 0) continue;
      bytes += *playlist->file(names.emplace_back(name));
    }
  }

  const std::shared_ptr<HlsPlaylist> playlist = HlsPlaylist::find("lobby");
  std::vector<std::string> names;
  std::string bytes;
};

/// The parameter is the `view`.
class SoundTrack : public testing::TestWithParam<std::string> {
 protected:
  std::string with_sound(const std::string& kind, const std::string& settings) const {
    return fmt::format("[{}: {{view: {}, audio: true, {}}}]", kind, GetParam(), settings);
  }

  /// 180 frames, of which the middle has no sound. Two beeps lie outside it.
  static void play_with_a_gap(PacketCamera& camera, const std::function<void()>& after_frame) {
    for (int frame = 0; frame < 180; ++frame) {
      camera.sends_sound = frame < 55 || frame > 135;
      camera.send(1);
      after_frame();
    }
  }

  static void expect_whole(const fs::path& file, std::size_t least_frames) {
    const std::vector<int> levels = levels_in(file);
    EXPECT_GE(levels.size(), least_frames);
    EXPECT_TRUE(are_consecutive(levels));
    EXPECT_THAT(beep_delays(file), are_in_step(2));
    // A track with a gap decodes to fewer samples.
    const std::string samples = output_of(
        {"ffmpeg", "-v", "error", "-i", file, "-vn", "-ar", "1000", "-f", "u8", "-xerror", "-"});
    EXPECT_NEAR(samples.size() / 1000.0, levels.size() / 25.0, 0.5);
  }

  TempFolder folder;
};

TEST(Sound, IsInStepAfterAnHourOfAFastClockAndAfterOutages) {
  const TempFolder folder;
  PacketCamera camera(
      fmt::format("[record: {{dir: '{}', audio: true, segment: 100s}}]", folder.path().string()));
  camera.interval = 2s;
  camera.sound_ppm = 200;
  for (int part = 0; part < 3; ++part) {
    camera.send(600);
    camera.go_down(10);
  }
  camera.send(100);
  camera.close();
  const auto files = files_in(folder.path());
  EXPECT_THAT(beep_delays(files.back()),
              AllOf(SizeIs(testing::Gt(0)), testing::Each(testing::DoubleNear(0, 0.08))));
  EXPECT_EQ(camera.tally.dropped, 0);
}

TEST_P(SoundTrack, ARecordingGoesOnInOneFileWhileTheSoundIsAway) {
  PacketCamera camera(with_sound("record", fmt::format("dir: '{}'", folder.path().string())));
  play_with_a_gap(camera, [] {});
  camera.close();
  ASSERT_THAT(files_in(folder.path()), SizeIs(1));
  expect_whole(files_in(folder.path())[0], 180);
}

TEST_P(SoundTrack, HlsKeepsItsTracksWhileTheSoundIsAway) {
  PacketCamera camera(with_sound("hls", ""));
  HlsDownload download;
  play_with_a_gap(camera, [&] { download.update(); });
  camera.send(25);
  download.update();
  EXPECT_THAT(download.names, testing::Contains(testing::StartsWith("init")).Times(1));
  expect_whole(folder.write("all.mp4", download.bytes), 180);
}

TEST_P(SoundTrack, HlsIsInStepAfterAnOutage) {
  PacketCamera camera(with_sound("hls", ""));
  HlsDownload download;
  camera.send(60);
  camera.go_down(50);
  std::this_thread::sleep_for(400ms);  // For some frames of "no signal", in real time.
  for (int frame = 110; frame < 205; ++frame) {
    camera.send(1);
    download.update();
  }
  EXPECT_THAT(beep_delays(folder.write("all.mp4", download.bytes)), are_in_step(3));
}

TEST_P(SoundTrack, HlsLeavesOutAStall) {
  PacketCamera camera(with_sound("hls", ""));
  HlsDownload download;
  camera.send(60);
  camera.stall(100);
  camera.send(60);
  EXPECT_THAT(*download.playlist->index(), HasSubstr("#EXT-X-TARGETDURATION:1\n"));
}

TEST_P(SoundTrack, APushKeepsItsConnectionWhileTheSoundIsAway) {
  const int port = free_port();
  const std::string url = fmt::format("rtmp://127.0.0.1:{}/live/a", port);
  // It takes one connection only.
  Subprocess server({"ffmpeg", "-listen", "1", "-i", url, "-c", "copy", folder / "a.mkv"});
  ASSERT_TRUE(wait_until([&] {
    const std::string listening = fmt::format(":{:04X} 00000000:0000 0A", port);
    return read_file("/proc/net/tcp").find(listening) != std::string::npos;
  }));
  PacketCamera camera(with_sound("push", fmt::format("url: '{}'", url)));
  play_with_a_gap(camera, [] {});
  camera.close();
  ASSERT_TRUE(server.wait());
  expect_whole(folder / "a.mkv", 180);
}

INSTANTIATE_TEST_SUITE_P(Views, SoundTrack, testing::Values("source", "picture"));

TEST(HlsSegments, AreShortAndEvenAndEndAtKeyframesWhereTheyCan) {
  for (int interval = 1; interval <= 260; ++interval) {
    output::SegmentCutter cutter({});
    for (int frame = 1; frame < 4 * interval + 100; ++frame) {
      const bool is_keyframe = frame % interval == 0;
      const auto length = cutter.cut_before(frame * frame_interval, is_keyframe);
      ASSERT_LE(length.value_or(1s), 1200ms) << interval;
      if (frame <= 2 * interval) continue;  // It has yet to learn the interval.
      ASSERT_GE(length.value_or(1s), 600ms) << interval;
      // Either every segment starts with a keyframe, or every keyframe starts a segment.
      ASSERT_TRUE(interval <= 30 ? is_keyframe || !length : !is_keyframe || length) << interval;
    }
  }
}

TEST(HlsSegments, KeepAPlayerWithinFiveSecondsOfACameraWithFewKeyframes) {
  Footage footage = numbered_with_keyframes(200, Codec::h265);
  footage.frames = 200;
  footage.size = {64, 48};
  PacketCamera camera("[hls: {view: source}]", footage);
  const auto playlist = HlsPlaylist::find("lobby");
  camera.send(100);
  std::string last;
  for (int frame = 0, open_frames = 0; frame < 400; ++frame) {
    camera.send(1);
    const std::string index = *playlist->index();
    open_frames = std::exchange(last, index) == index ? open_frames + 1 : 1;
    ASSERT_THAT(index, HasSubstr("#EXT-X-TARGETDURATION:1\n"));
    double behind = open_frames / 25.0;
    for (std::size_t at = index.size(), segments = 0; segments < 3; ++segments) {
      at = index.rfind("#EXTINF:", at - 1);
      behind += std::stod(index.substr(at + 8));
    }
    ASSERT_LT(behind, 5);
  }
  const std::size_t name = last.find("init-");
  const std::string header = *playlist->file(last.substr(name, last.find('"', name) - name));
  EXPECT_THAT(header, HasSubstr("hvc1"));
  // The list reaches back to frame 200, the last keyframe but one.
  const TempFolder folder;
  const std::size_t first = last.find(",\n") + 2;
  const auto segment = playlist->file(last.substr(first, last.find('\n', first) - first));
  EXPECT_THAT(levels_in(folder.write("first.mp4", header + *segment)), SizeIs(testing::Ge(25)));
}

TEST(HlsSegments, AreNotServedOnceTheCamerasStagesHaveChanged) {
  PacketCamera camera("[hls]");
  const auto playlist = HlsPlaylist::find("lobby");
  EXPECT_FALSE(playlist->index());
  camera.send(80);
  const std::string before = *playlist->index();
  const std::size_t start = before.rfind(",\n") + 2;
  const std::string newest = before.substr(start, before.size() - start - 1);
  ASSERT_TRUE(playlist->file(newest));
  camera.outputs->on_stages_changed();
  EXPECT_FALSE(playlist->index());
  EXPECT_FALSE(playlist->file(newest));
}

TEST(HlsSegments, SayThatTheyCannotCarryMjpeg) {
  PacketCamera camera("[hls: {view: source}]", numbered_with_keyframes(1, Codec::mjpeg));
  camera.send_unpaced();
  EXPECT_THAT(camera.tally.last_error(), HasSubstr("HLS cannot carry the camera's mjpeg video"));
}

}  // namespace
}  // namespace cutwater::test
