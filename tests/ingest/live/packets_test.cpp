// A source's own packets, and decoding only while pictures are wanted.

#include <set>

#include "tests/ingest/rtsp/quirks.hpp"
#include "tests/support/rtp_payloads.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

/// Every frame has the time of a packet, and no two packets have the same.
void expect_same_clock(const Seen& seen) {
  std::set<Duration> times;
  for (const Packet& packet : seen.video) EXPECT_TRUE(times.insert(packet.pts).second);
  for (const Frame& frame : seen.frames) {
    EXPECT_TRUE(times.contains(frame.timing.time)) << to_seconds(frame.timing.time);
  }
}

TEST(SourcePackets, AreTheCamerasOwnOnTheFramesClock) {
  for (const Codec codec : {Codec::h264, Codec::h265, Codec::mjpeg}) {
    Footage footage = small_footage(codec);
    footage.b_frames = 3;
    const KnownClip known(footage);
    const WatchedCamera watched(known, {}, {.stall_timeout = patience / 2}, "", {.packets = true});
    watched.expect_flawless();
    const Seen seen = watched.watcher.seen();
    expect_same_clock(seen);
    EXPECT_EQ(seen.video[0].format->size, footage.size);
    EXPECT_EQ(seen.video[0].format->headers.empty(), codec == Codec::mjpeg);
    for (std::size_t i = 0; i < known.frames.size(); ++i) {
      const Packet& packet = seen.video[i];
      EXPECT_EQ(packet.format, seen.video[0].format);
      EXPECT_LT(std::chrono::abs(packet.pts - known.clip->packets[i].shown_at), 1ms) << i;
      EXPECT_LT(std::chrono::abs(packet.dts - seen.video[0].dts - 40ms * long(i)), 1ms) << i;
      if (codec == Codec::mjpeg) continue;
      EXPECT_EQ(split_units(codec, std::string(packet.payload.bytes())),
                split_units(codec, known.clip->packets[i].bytes));
    }
  }
}

TEST(SourcePackets, RunOnThroughAStuckDecoderAClockJumpAndANewSize) {
  TestCamera camera(Clip::make({.size = {64, 48}, .frames = 10, .b_frames = 2}));
  const auto larger = Clip::make({.size = {96, 64}, .frames = 10, .b_frames = 2});
  Watcher watcher(patient_settings(camera.url()), {}, {.packets = true});
  watcher.wait_for_more_frames(1);
  watcher.before_each_frame([&, until = camera.frames_sent() + 40] {
    EXPECT_TRUE(wait_until([&] { return camera.frames_sent() >= until; }));
  });
  const Seen stuck =
      watcher.wait_for([](Seen now) { return now.dropped[DropReason::overload] > 0; });
  for (std::size_t i = 1; i < stuck.video.size(); ++i) {
    EXPECT_LT(stuck.video[i].dts - stuck.video[i - 1].dts, 41ms) << i;
  }

  camera.set_faults({.clock_offset = -3h});
  watcher.wait_for_more_frames(10);
  camera.set_clip(larger);
  watcher.wait_for([&](const Seen& now) { return now.video.back().format->size == larger->size; });
  camera.hang_up();
  watcher.wait_for_down();
  const Seen seen = watcher.wait_for_more_frames(10);
  EXPECT_LT(seen.video.back().pts, patience);
  EXPECT_TRUE(std::ranges::count(seen.video, seen.frames.back().timing.time, &Packet::pts));
}

TEST(SourcePackets, OfALoopingFileKeepTheirSpacing) {
  const TempFolder folder;
  ingest::SourceSettings settings = patient_settings(
      write_footage(folder / "a.mp4", {.size = {64, 48}, .frames = 7, .b_frames = 2}));
  settings.loop = true;
  const Seen seen = Watcher(settings, {}, {.packets = true}).wait_for_more_frames(20);
  expect_same_clock(seen);
  EXPECT_EQ(seen.video.front().format, seen.video.back().format);
}

TEST(Standby, DecodesNothingUntilAPictureIsWantedAndThenNeedsNoKeyframe) {
  Footage footage = small_footage();
  footage.frames = footage.keyframe_interval = 250;
  const KnownClip known(footage);
  WatchedCamera watched(known, {}, {.stall_timeout = patience / 2}, "",
                        {.pictures = false, .packets = true});
  const Seen idle = watched.watcher.wait_for(
      [](const Seen& now) { return now.video.size() > 15 && !now.ups.empty(); });
  EXPECT_EQ(idle.received + idle.decode_times, 0);
  EXPECT_EQ(idle.ups,
            (std::vector<ingest::StreamInfo>{{"h264", "none", "", footage.size, {25, 1}}}));

  watched.watcher.set_wants({.packets = true});
  watched.expect_flawless(3);
  const Seen seen = watched.watcher.seen();
  EXPECT_GE(seen.frames[0].timing.time, 10 * 40ms);
  EXPECT_LT(seen.frames[0].timing.time, 250 * 40ms);
  EXPECT_EQ(seen.ups.back().decoder, "software");
  expect_same_clock(seen);
}

TEST(Standby, ACameraWhoseKeyframesCannotBeReadIsNotUp) {
  const KnownClip known(small_footage());
  const CameraScript script{.edit_units = [](int, std::vector<std::string>& units) {
    units.back() = units.back().substr(0, 1) + "\x80" + std::string(3, '\0') + "\x80";
  }};
  const WatchedCamera watched(known, script, {.stall_timeout = 2s}, "", {.pictures = false});
  EXPECT_THAT(watched.watcher.wait_for_down(), testing::HasSubstr("every frame is damaged"));
  EXPECT_THAT(watched.watcher.seen().ups, IsEmpty());
}

}  // namespace
}  // namespace cutwater::test
