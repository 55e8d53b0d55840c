#include <fmt/core.h>
#include <gmock/gmock.h>
#include <libavcodec/version.h>

#include "core/base/error.hpp"
#include "ingest/probe.hpp"
#include "tests/ingest/known_clip.hpp"
#include "tests/ingest/watcher.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using ingest::SourceSettings;
using ingest::Transport;
using testing::HasSubstr;
using testing::IsEmpty;

SourceSettings over(Transport transport, const TestCamera& camera) {
  SourceSettings settings = patient_settings(camera.url());
  settings.transport = transport;
  return settings;
}

class RtspCodec : public testing::TestWithParam<std::tuple<Codec, Transport>> {};

TEST_P(RtspCodec, DeliversExactFramesInOrder) {
  const auto [codec, transport] = GetParam();
  const KnownClip known({.codec = codec, .frames = 20, .b_frames = 2});
  const TestCamera camera(known.clip);
  const Watcher watcher(over(transport, camera));
  const Seen seen = watcher.wait_for_more_frames(25);
  known.expect_played(seen);
  EXPECT_THAT(seen.downs, IsEmpty());
  EXPECT_FALSE(seen.dropped.contains(DropReason::damaged));
  // A packet gets one time, and FFmpeg 7 can return several frames of H.265 for one packet.
  EXPECT_GE(seen.decode_times, codec == Codec::h265 && LIBAVCODEC_VERSION_MAJOR >= 61 ? 22 : 24);
  const std::array names{"h264", "hevc", "mjpeg"};
  EXPECT_EQ(
      seen.ups.back(),
      (ingest::StreamInfo{names.at(static_cast<int>(codec)), "software", "", {320, 240}, {25, 1}}));
}

INSTANTIATE_TEST_SUITE_P(All, RtspCodec,
                         testing::Combine(testing::Values(Codec::h264, Codec::h265, Codec::mjpeg),
                                          testing::Values(Transport::tcp, Transport::udp)),
                         [](const auto& test) {
                           return fmt::format(
                               "{}_{}",
                               std::array{"h264", "h265", "mjpeg"}.at(
                                   int(std::get<Codec>(test.param))),
                               std::get<Transport>(test.param) == Transport::tcp ? "tcp" : "udp");
                         });

TEST(Rtsp, HandsOverAFrameWithoutWaitingForTheNext) {
  TestCamera camera;
  const Watcher watcher(patient_settings(camera.url()));
  watcher.wait_for_more_frames(5);
  camera.stall();
  const Seen seen =
      watcher.wait_for([&](const Seen& now) { return now.received == camera.frames_sent(); });
  EXPECT_THAT(seen.downs, IsEmpty());
}

TEST(Rtsp, MarksTheFirstFrameAfterAnOutage) {
  TestCamera camera;
  const Watcher watcher(patient_settings(camera.url()));
  watcher.wait_for_more_frames(1);
  camera.stop();
  watcher.wait_for_down();
  const std::size_t before = watcher.seen().frames.size();
  camera.start();
  const Seen seen = watcher.wait_for_more_frames(3);
  for (std::size_t i = 0; i < seen.frames.size(); ++i) {
    EXPECT_EQ(seen.frames[i].timing.after_reconnect, i == before) << "frame " << i;
  }
}

TEST(Rtsp, CountsLossAndMarksEveryFrameThatItSpoils) {
  for (const Codec codec : {Codec::h264, Codec::h265, Codec::mjpeg}) {
    const KnownClip known({.codec = codec});
    TestCamera camera(known.clip);
    camera.set_faults({.lose_every = 29});
    const Watcher watcher(over(Transport::udp, camera));
    watcher.wait_for([](Seen now) { return now.dropped[DropReason::damaged] >= 3; });
    camera.set_faults({});
    watcher.wait_for_more_frames(5);
    const Seen seen =
        watcher.wait_for([](const Seen& now) { return !now.frames.back().timing.damaged; });
    for (const Frame& frame : seen.frames) EXPECT_TRUE(frame.timing.damaged || known.has(frame));
    EXPECT_THAT(seen.downs, IsEmpty());
  }
}

TEST(Rtsp, SkipsToAKeyframeBehindAStuckConsumer) {
  const KnownClip known;
  const TestCamera camera(known.clip);
  Watcher watcher(patient_settings(camera.url()));
  watcher.wait_for_more_frames(1);
  watcher.before_each_frame([&, until = camera.frames_sent() + 40] {
    EXPECT_TRUE(wait_until([&] { return camera.frames_sent() >= until; }));
  });
  const Seen seen =
      watcher.wait_for([](Seen now) { return now.dropped[DropReason::overload] > 0; });
  known.expect_played(watcher.wait_for_more_frames(5));
  EXPECT_THAT(seen.downs, IsEmpty());
}

TEST(Rtsp, LeaksNoThreadOrDescriptorOverReconnects) {
  const auto count = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  TestCamera camera;
  const Watcher watcher(patient_settings(camera.url()));
  const auto reconnect = [&](int times) {
    for (; times > 0; --times) {
      const std::size_t downs = watcher.wait_for_more_frames(1).downs.size();
      camera.stop();
      watcher.wait_for_down(downs);
      camera.start();
    }
    watcher.wait_for_more_frames(1);
  };
  reconnect(3);
  const auto threads = count("/proc/self/task");
  const auto descriptors = count("/proc/self/fd");
  reconnect(15);
  EXPECT_TRUE(wait_until([&] {
    return count("/proc/self/task") <= threads + 4 && count("/proc/self/fd") <= descriptors + 4;
  })) << count("/proc/self/task") - threads
      << " more threads, " << count("/proc/self/fd") - descriptors << " more descriptors";
}

TEST(Probe, DescribesACameraOrSaysWhyNot) {
  TestCamera camera(Clip::make({.codec = Codec::mjpeg, .frame_rate = 10, .frames = 5}));
  const SourceSettings settings = patient_settings(camera.url());
  EXPECT_EQ(ingest::probe(settings, {}),
            (ingest::StreamInfo{"mjpeg", "software", "", {320, 240}, {10, 1}}));
  camera.stop();
  EXPECT_THAT([&] { ingest::probe(settings, {}); },
              testing::ThrowsMessage<Error>(HasSubstr("refused")));
}

TEST(Probe, FindsTheSoftwareDecoders) {
  const auto decoders = ingest::try_decoders(std::nullopt);
  EXPECT_EQ(decoders.size(), 3);
  for (const auto& decoder : decoders) EXPECT_EQ(decoder.problem, "") << decoder.codec;
}

}  // namespace
}  // namespace cutwater::test
