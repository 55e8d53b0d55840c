// `view: source`, `audio`, an output's own stages and HLS, with files that play as cameras.

#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/curl.hpp"
#include "tests/e2e/lobby.hpp"
#include "tests/e2e/luma.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string camera_of(const std::string& source, const std::string& rest) {
  return fmt::format("cameras: {{lobby: {{source: '{}', {}}}}}", source, rest);
}

/// A hash of each of the first frames, decoded.
std::string hashes_of(const std::string& source, int frames) {
  const std::string lines =
      output_of({"ffmpeg", "-v", "error", "-i", source, "-an", "-fps_mode", "passthrough",
                 "-frames:v", std::to_string(frames), "-f", "framemd5", "-"});
  return std::regex_replace(lines, std::regex("#.*\n|.*, "), "");
}

/// A hash of each packet.
std::string packets_of(const fs::path& file) {
  const std::string lines =
      output_of({"ffmpeg", "-v", "error", "-i", file, "-an", "-c", "copy", "-f", "framemd5", "-"});
  return std::regex_replace(lines, std::regex("#.*\n|.*, "), "");
}

TEST(SourceView, ARecordingHoldsTheCamerasPacketsWhateverMaxFpsSaysAndDecodesNothing) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const TempFolder folder;
    const fs::path clip = write_footage(
        folder / "a.mp4", {.codec = codec, .size = {160, 120}, .frames = 30, .b_frames = 2});
    RunningDaemon daemon(
        camera_of(clip, "max_fps: 5, outputs: [record: {dir: video, view: source}]"));
    ASSERT_TRUE(wait_until(
        [&] { return daemon.get("/api/cameras").body.find("ended") != std::string::npos; }));
    EXPECT_EQ(daemon.metric("cutwater_frames_processed_total"), 0);
    ASSERT_EQ(daemon.stop(), 0);
    const fs::path recording = files_in(daemon.folder / "video").at(0);
    EXPECT_EQ(packets_of(recording), packets_of(clip));
    EXPECT_EQ(hashes_of(recording, 30), hashes_of(clip, 30));
  }
}

TEST(SourceView, ANewViewerStartsFromTheLastKeyframeAndASnapshotStartsTheDecoder) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const TempFolder folder;
    // Its only keyframe is the first, which is long gone when the viewer comes.
    const fs::path clip = write_footage(folder / "a.mp4", {.codec = codec,
                                                           .size = {64, 48},
                                                           .frames = 600,
                                                           .keyframe_interval = 600,
                                                           .b_frames = 2,
                                                           .source = "testsrc"});
    const RunningDaemon daemon(
        camera_of(clip, "outputs: [rtsp: {view: source}, record: {dir: video, view: source}]"));
    ASSERT_TRUE(
        wait_until([&] { return daemon.metric("cutwater_output_latency_seconds_count") > 40; }));
    EXPECT_EQ(hashes_of(daemon.rtsp_url("lobby"), 50), hashes_of(clip, 50));
    EXPECT_EQ(daemon.get("/api/cameras/lobby/snapshot.jpg").status, 200);
  }
}

TEST(SourceView, IsPushedAndSaysWhatAProtocolCannotCarry) {
  const Relay relay("rtmp");
  const Player server = relay.start();
  const std::string push = fmt::format("[push: {{url: '{}', view: source}}]", relay.url());
  {
    const Lobby lobby(push);
    EXPECT_TRUE(server.plays(20));
  }
  const Lobby hevc(push, {.codec = Codec::h265, .size = {64, 48}});
  EXPECT_TRUE(hevc.fails("push", "RTMP cannot carry the camera's hevc video"));
}

/// When a filter's log first gives this key.
double first_time(const std::string& log, const std::string& key) {
  std::smatch match;
  if (!std::regex_search(log, match, std::regex(key + ": ?([0-9.]+)"))) return NAN;
  return std::stod(match[1]);
}

/// How much later the first beep starts than the first flash.
double sound_delay(const fs::path& file) {
  const std::string log = run({"ffmpeg", "-copyts", "-i", file, "-vf", "blackdetect=d=0", "-af",
                               "silencedetect=d=0.05", "-f", "null", "-"})
                              .errors;
  return first_time(log, "silence_end") - first_time(log, "black_end");
}

/// Two seconds, with a flash and a beep that start together.
fs::path clapper(const fs::path& file, const Command& sound) {
  Command command{"ffmpeg",
                  "-v",
                  "error",
                  "-f",
                  "lavfi",
                  "-i",
                  "color=black:64x48:25,drawbox=c=white:t=fill:enable='between(t,1.2,1.3)'",
                  "-f",
                  "lavfi",
                  "-i",
                  "aevalsrc='between(t,1.2,1.3)*sin(3000*t)/2':n=64:s=8000",
                  "-t",
                  "2",
                  "-g",
                  "50",
                  "-sc_threshold",
                  "0"};
  command.insert(command.end(), sound.begin(), sound.end());
  command.push_back(file);
  output_of(command);
  return file;
}

class Sound : public testing::TestWithParam<const char*> {};

// The first daemon plays the file as a camera, so the sound also passes through RTSP both ways.
TEST_P(Sound, StaysWithThePictureInSourceAndProcessedRecordings) {
  const TempFolder folder;
  const RunningDaemon camera(camera_of(clapper(folder / "a.mkv", {"-c:a", GetParam()}),
                                       "loop: true, outputs: [rtsp: {view: source, audio: true}]"));
  RunningDaemon daemon(camera_of(camera.rtsp_url("lobby"),
                                 "stages: [median], outputs: [record: {name: source, dir: source, "
                                 "view: source, audio: true, segment: 2s},"
                                 " record: {dir: processed, audio: true, segment: 2s}]"));
  ASSERT_TRUE(wait_until([&] {
    return files_in(daemon.folder / "source").size() > 2 &&
           files_in(daemon.folder / "processed").size() > 2;
  }));
  ASSERT_EQ(daemon.stop(), 0);
  for (const char* dir : {"source", "processed"}) {
    const fs::path recording = files_in(daemon.folder / dir).at(1);
    EXPECT_NEAR(sound_delay(recording), 0, 0.08) << dir;
    EXPECT_THAT(run({"ffprobe", recording}).errors,
                HasSubstr(GetParam() == std::string("libopus") ? "Audio: opus" : "Audio: aac"));
  }
}

TEST_P(Sound, IsKeptByProcessUnlessAStageHidesSomething) {
  const TempFolder folder;
  const fs::path input = clapper(
      folder / "a.mkv", {"-c:a", GetParam(), "-metadata", "creation_time=2020-01-02T03:04:05Z",
                         "-metadata", "location=+48.1+011.5/"});
  for (const fs::path& output : {folder / "out.mp4", folder / "out.mkv"}) {
    ASSERT_EQ(cutwater({"process", input, "-o", output}).status, 0);
    EXPECT_NEAR(sound_delay(output), 0, 0.08) << output;
    EXPECT_THAT(run({"ffprobe", output}).errors,
                testing::AllOf(HasSubstr("2020-01-02T03:04:05"), testing::Not(HasSubstr("48.1"))));
  }
  const std::string cover = "redact: {foreground: false, polygons: [[[0, 0], [1, 0], [1, 1]]]}";
  EXPECT_THAT(cutwater({"process", input, "-o", folder / "hidden.mp4", "--stage", cover}).errors,
              HasSubstr("add --audio keep"));
  EXPECT_THAT(run({"ffprobe", folder / "hidden.mp4"}).errors, testing::Not(HasSubstr("Audio:")));
}

INSTANTIATE_TEST_SUITE_P(Codecs, Sound, testing::Values("aac", "pcm_alaw", "libopus"));

TEST(SurroundSound, IsKeptByProcess) {
  const TempFolder folder;
  const fs::path input = clapper(folder / "a.mp4", {"-ac", "6"});
  ASSERT_EQ(cutwater({"process", input, "-o", folder / "out.mp4"}).status, 0);
  EXPECT_THAT(run({"ffprobe", folder / "out.mp4"}).errors, HasSubstr("5.1, fltp"));
}

TEST(MissingSound, CostsNoFrame) {
  const Lobby lobby("[rtsp: {audio: true}, record: {dir: video, view: source, audio: true}]");
  const Player player(lobby.daemon.rtsp_url("lobby"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(player.plays(30));
  EXPECT_TRUE(are_consecutive(player.levels()));
  EXPECT_TRUE(lobby.sends("record", 10));
  EXPECT_TRUE(wait_until([&] { return lobby.daemon.metric("cutwater_recording_bytes") > 0; }));
  EXPECT_GT(lobby.daemon.metric("cutwater_recording_oldest_timestamp_seconds"), 1e9);
  EXPECT_EQ(lobby.dropped("record") + lobby.errors("record"), 0);
}

TEST(OutputStages, ChangeOnlyTheirOwnOutputAndRunOnlyWhileItIsWatched) {
  const Lobby lobby(
      "[rtsp, rtsp: {name: small, path: small, stages: [scale: {width: 80}]},"
      " rtsp: {name: hidden, path: hidden, stages: [redact: {foreground: false, style: fill,"
      " polygons: [[[0, 0], [1, 0], [1, 1], [0, 1]]]}]},"
      " record: {name: broken, dir: video, stages: [scale: {width: 1, height: 1}]}]");
  EXPECT_TRUE(lobby.fails("broken", "2x2"));
  EXPECT_EQ(lobby.sent("small"), 0);
  EXPECT_EQ(decode(lobby.daemon.rtsp_url("small"), 1).at(0).size, (Size{80, 60}));
  for (const Luma& frame : decode(lobby.daemon.rtsp_url("hidden"), 3)) EXPECT_LT(frame.mean(), 20);
  const Luma whole = decode(lobby.daemon.rtsp_url("lobby"), 1).at(0);
  EXPECT_EQ(whole.size, (Size{160, 120}));
  EXPECT_GT(whole.mean(), 50);
}

TEST(Hls, CarriesOnThroughAnOutageAndAChangeOfSize) {
  Lobby lobby("[hls, hls: {name: source, path: a/source, view: source}]");
  const auto url = [&](const char* path) {
    return fmt::format("http://127.0.0.1:{}/hls/{}/index.m3u8", lobby.daemon.http_port, path);
  };
  EXPECT_EQ(lobby.sent("hls"), 0);
  const Player processed(url("lobby"));
  const Player source(url("a/source"));
  ASSERT_TRUE(processed.plays(50) && source.plays(50));
  EXPECT_TRUE(are_consecutive(source.levels()));

  lobby.camera.stop();
  ASSERT_TRUE(
      wait_until([&] { return std::ranges::count(processed.levels(), no_signal_luma) > 0; }));
  lobby.camera.set_clip(Clip::make({.size = {96, 64}, .source = "color=white"}));
  lobby.camera.start();
  EXPECT_TRUE(processed.shows(235) && source.shows(235));
  EXPECT_THAT(curl({url("lobby")}).body, HasSubstr("#EXT-X-TARGETDURATION:1\n"));
  EXPECT_EQ(lobby.daemon.get("/hls/nothing/index.m3u8").status, 404);
}

}  // namespace
}  // namespace cutwater::test
