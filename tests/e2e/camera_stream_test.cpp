#include <algorithm>
#include <deque>
#include <iterator>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/camera_site.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using std::filesystem::path;
using testing::Each;
using testing::Gt;
using testing::Lt;

path newest_recording(const Site& site, const std::string& camera) {
  return files_in(site.daemon.folder / camera).at(files_in(site.daemon.folder / camera).size() - 1);
}

/// The seconds from each frame of a recording to the next.
std::vector<double> steps_in(const path& file) {
  std::istringstream lines(output_of({"ffprobe", "-v", "error", "-show_entries", "packet=pts_time",
                                      "-of", "default=nw=1:nk=1", file}));
  const std::vector<double> times(std::istream_iterator<double>(lines), {});
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(times[i] - times[i - 1]);
  return steps;
}

std::shared_ptr<const Clip> plain_clip(Codec codec, Size size, int frame_rate = 10) {
  Footage footage = plain_footage();
  footage.codec = codec;
  footage.size = size;
  footage.frame_rate = frame_rate;
  return Clip::make(footage);
}

TEST(CameraStream, SizeRateAndCodecMayChange) {
  const auto first = plain_clip(Codec::h264, {160, 120});
  TestCamera resized(first), slowed(first), restarted(first), recoded(first);
  const std::string stages = "stages: [median, graphcut], ";
  Site site({{"resized", from(resized, stages + recorded_in("resized"))},
             {"slowed", from(slowed, recorded_in("slowed"))},
             {"restarted", from(restarted, stages + recorded_in("restarted"))},
             {"recoded", from(recoded, "stall_timeout: 2s, " + recorded_in("recoded"))}});
  const Player viewer(site.daemon.rtsp_url("resized"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(site.all_play() && viewer.shows(plain_level));

  // H.265 goes into a session that was set up for H.264.
  const auto h265 = plain_clip(Codec::h265, {128, 96});
  const auto disguised = std::make_shared<Clip>(*h265);
  disguised->codec = Codec::h264;
  recoded.set_clip(disguised);
  resized.set_clip(plain_clip(Codec::h264, {630, 474}));
  slowed.set_clip(plain_clip(Codec::h264, {160, 120}, 5));
  restarted.set_clip(plain_clip(Codec::mjpeg, {96, 64}, 5));
  restarted.hang_up();
  ASSERT_TRUE(site.logs("recoded", "down"));
  recoded.set_clip(h265);
  recoded.hang_up();

  ASSERT_TRUE(site.logs("resized", "h264 630x474 at 10 fps"));
  ASSERT_TRUE(site.logs("slowed", "h264 160x120 at 5 fps"));
  ASSERT_TRUE(site.logs("restarted", "mjpeg 96x64"));
  ASSERT_TRUE(site.logs("recoded", "hevc 128x96"));
  ASSERT_TRUE(site.all_play(5) && viewer.plays());
  EXPECT_EQ(site.reconnects("resized") + site.reconnects("slowed"), 0);
  EXPECT_EQ(site.listed("resized").size, (Size{630, 474}));
  EXPECT_EQ(site.daemon.metric(R"(cutwater_camera_info{camera="restarted",codec="mjpeg")"), 1);

  site.finish();
  for (const auto& [name, size] : {std::pair{"resized", "630,474"},
                                   {"slowed", "160,120"},
                                   {"restarted", "96,64"},
                                   {"recoded", "128,96"}}) {
    EXPECT_EQ(stream_of(newest_recording(site, name), "width,height"), size);
    for (const path& file : files_in(site.daemon.folder / name)) {
      EXPECT_THAT(levels_in(file), Each(Gt(plain_level - 30))) << file;
    }
  }
}

TEST(CameraStream, OutputTimeRisesWhateverTheCamerasClockDoes) {
  const auto clip = Clip::make(plain_footage());
  TestCamera erratic(clip);
  const TestCamera wrapping(clip, {.first_timestamp = UINT32_MAX - 90'000});
  Site site({{"tcp", from(erratic, recorded_in("tcp"))},
             {"udp", from(erratic, "transport: udp, " + recorded_in("udp"))},
             {"wrapping", from(wrapping, recorded_in("wrapping"))}});
  for (const Faults& faults : {Faults{}, Faults{.clock_offset = 5h}, Faults{.clock_offset = -3h},
                               Faults{.frozen_clock = true}, Faults{}}) {
    erratic.set_faults(faults);
    ASSERT_TRUE(site.all_play(4));
  }
  EXPECT_EQ(site.daemon.metric("cutwater_camera_reconnects_total"), 0);

  site.finish();
  for (const char* name : {"tcp", "udp", "wrapping"}) {
    std::vector<double> steps;
    for (const path& file : files_in(site.daemon.folder / name)) {
      std::ranges::copy(steps_in(file), std::back_inserter(steps));
    }
    EXPECT_GE(steps.size(), 15) << name;
    EXPECT_THAT(steps, Each(testing::AllOf(Gt(0.05), Lt(to_seconds(patience))))) << name;
  }
}

std::shared_ptr<const Clip> numbered_clip(Codec codec, int b_frames = 0) {
  Footage footage = numbered_footage();
  footage.codec = codec;
  footage.b_frames = b_frames;
  return Clip::make(footage);
}

/// Each recorded frame is as many numbers on from the last as its time says.
void expect_in_step(const path& file) {
  const std::vector<int> levels = levels_in(file);
  const std::vector<double> steps = steps_in(file);
  ASSERT_EQ(levels.size(), steps.size() + 1) << file;
  int index = (levels.front() - level_of(0) + 2) / 4;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    index += static_cast<int>(std::lround(steps[i] * 25));
    ASSERT_NEAR(levels[i + 1], level_of(index), 1) << file << ", frame " << i + 1;
  }
}

TEST(CameraStream, OddButValidStreamsPlayInOrder) {
  const auto clip = numbered_clip(Codec::h264);
  const TestCamera reordered(numbered_clip(Codec::h264, 2));
  const TestCamera h265(numbered_clip(Codec::h265, 2), {.parameter_sets_in_sdp = false});
  const TestCamera bare(clip, {.parameter_sets_in_sdp = false, .first_frame = 4});
  const TestCamera tracks(clip, {.audio_first = true, .metadata_first = true});
  TestCamera uneven(clip);
  uneven.set_faults({.uneven = true});
  const Site::Cameras sources{{"b_frames", from(reordered)},
                              {"h265", from(h265, "transport: udp")},
                              {"bare", from(bare)},
                              {"tracks", from(tracks)},
                              {"thinned", from(reordered, "max_fps: 12.5")},
                              {"uneven", from(uneven)}};
  Site::Cameras cameras;
  for (const auto& [name, source] : sources) cameras[name] = source + ", " + recorded_in(name);
  Site site(cameras);
  ASSERT_TRUE(site.all_play(20));
  for (const auto& [name, source] : sources) EXPECT_EQ(site.dropped(name, "damaged"), 0) << name;
  EXPECT_GE(site.dropped("thinned", "rate"), 10);

  site.finish();
  for (const char* name : {"b_frames", "h265", "bare", "tracks", "thinned"}) {
    expect_in_step(files_in(site.daemon.folder / name).at(0));
  }
  EXPECT_THAT(steps_in(files_in(site.daemon.folder / "thinned").at(0)), Each(Gt(0.07)));
  EXPECT_THAT(
      steps_in(files_in(site.daemon.folder / "uneven").at(0)),
      testing::IsSupersetOf({testing::DoubleNear(0.04, 0.001), testing::DoubleNear(0.16, 0.001)}));
}

TEST(CameraStream, LossIsCountedAndReorderingIsMended) {
  struct Case {
    const char* name;
    Codec codec;
    Faults faults;
  };
  const std::vector<Case> cases{{"h264", Codec::h264, {.lose_every = 19}},
                                {"h265", Codec::h265, {.lose_every = 19}},
                                {"mjpeg", Codec::mjpeg, {.lose_every = 19}},
                                {"garbled", Codec::h264, {.garble_every = 2}},
                                {"swapped", Codec::h264, {.swap_every = 3}}};
  std::deque<TestCamera> servers;
  Site::Cameras cameras;
  for (const Case& spoilt : cases) {
    servers.emplace_back(Clip::make({.codec = spoilt.codec, .frame_rate = 10, .frames = 10}));
    cameras[spoilt.name] = from(servers.back(), "transport: udp");
  }
  const Site site(cameras);
  ASSERT_TRUE(site.all_play(1));
  for (std::size_t i = 0; i < cases.size(); ++i) servers[i].set_faults(cases[i].faults);
  for (const char* name : {"h264", "h265", "mjpeg", "garbled"}) {
    EXPECT_TRUE(wait_until([&] { return site.dropped(name, "damaged") >= 2; })) << name;
  }
  ASSERT_TRUE(site.all_play(10));
  EXPECT_EQ(site.dropped("swapped", "damaged"), 0);
  EXPECT_EQ(site.daemon.metric("cutwater_camera_reconnects_total"), 0);
}

/// A textured scene that keeps still. Its keyframes take many packets, each a slice of its own.
std::shared_ptr<const Clip> still_scene(const std::string& filters) {
  return Clip::make({.size = {160, 120},
                     .frames = 10,
                     .source = "smptebars=s=160x120,noise=c0s=12" + filters,
                     .options = {"-qp", "20", "-x264-params", "keyint=10:slice-max-size=600"}});
}

TEST(CameraStream, TheBackgroundModelDoesNotLearnDamagedFrames) {
  const auto with_parcel = still_scene(",drawbox=50:30:60:40:black:t=fill");
  TestCamera camera(still_scene(""));
  const Site site({{"porch", from(camera, "stages: [graphcut: {absorb_after: 500ms}]")}});
  const auto foreground = [&] {
    return site.daemon.metric(R"(cutwater_foreground_ratio{camera="porch"})");
  };
  ASSERT_TRUE(site.plays("porch", 45));

  camera.set_faults({.lose_every = 7});
  camera.set_clip(with_parcel);
  ASSERT_TRUE(site.plays("porch", 40));
  EXPECT_TRUE(wait_until([&] { return foreground() > 0.05; }));

  camera.resume();
  EXPECT_TRUE(wait_until([&] { return foreground() < 0.01; }));
}

}  // namespace
}  // namespace cutwater::test
