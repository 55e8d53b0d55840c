#include <csignal>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using output::RtspServer;
using testing::HasSubstr;

const Command over_tcp{"-rtsp_transport", "tcp"};
constexpr int no_signal_level = 28;

OutputRig::Scene still(Size size, int level) {
  return [picture = flat_picture(size, level)](int) { return picture; };
}

class RtspTest : public testing::Test {
 protected:
  RtspServer server{{.port = 0}};
  const std::string url = server.url("lobby");
};

TEST_F(RtspTest, ViewersOverTcpAndUdpGetEveryFrameInOrder) {
  OutputRig camera("[rtsp]", &server);
  camera.play();
  for (const std::string transport : {"tcp", "udp"}) {
    const Player player(url, {"-rtsp_transport", transport});
    ASSERT_TRUE(player.plays(15)) << player.process.errors();
    const std::vector<int> levels = player.levels();
    const int first = (levels[0] - level_of(0) + 2) / 4;
    for (int i = 0; i < 15; ++i) EXPECT_NEAR(levels[i], level_of(first + i), 1) << transport;
    EXPECT_EQ(player.process.errors(), "");
  }
}

TEST_F(RtspTest, NothingIsWantedOrEncodedWithoutAViewer) {
  OutputRig camera("[rtsp, rtsp: {name: mask, path: mask, view: mask}]", &server);
  camera.outputs->on_result(result_of(OutputRig::numbered(0), 0));
  EXPECT_FALSE(camera.wants(View::picture) || camera.wants(View::mask));
  EXPECT_EQ(camera.status().encoder, "");
  camera.play();
  {
    const Player player(server.url("mask"), over_tcp);
    ASSERT_TRUE(player.plays());
    EXPECT_TRUE(camera.wants(View::mask));
    EXPECT_FALSE(camera.wants(View::picture));
    EXPECT_EQ(camera.status(1).viewers, 1);
  }
  EXPECT_TRUE(wait_until([&] { return !camera.wants(View::mask); }));
  EXPECT_EQ(camera.status(0).encoder, "");
}

TEST_F(RtspTest, ANewViewerDoesNotWaitForTheRegularKeyframe) {
  const TempFolder folder;
  OutputRig camera("[rtsp, record: {dir: " + folder.path().string() + "}]", &server);
  camera.send(10);
  const Player player(url, over_tcp);
  ASSERT_TRUE(wait_until([&] { return camera.status().viewers == 1; }));
  camera.send(1);
  camera.play();
  ASSERT_TRUE(player.plays(1));
  EXPECT_LT(player.levels()[0], level_of(25));
  EXPECT_GE(player.levels()[0], level_of(10) - 1);
}

TEST_F(RtspTest, H264HasNoBFramesAndDropsAnOddRowAndColumn) {
  OutputRig camera("[rtsp]", &server);
  camera.play(still({161, 121}, 100));
  EXPECT_EQ(stream_of(url, "codec_name,width,height,has_b_frames"), "h264,160,120,0");
}

TEST_F(RtspTest, MjpegIsFittedToWhatRtpCarries) {
  OutputRig camera("[rtsp: {codec: mjpeg}]", &server);
  camera.play(still({2570, 100}, 235));
  EXPECT_EQ(stream_of(url, "codec_name,width,height"), "mjpeg,1280,48");
  const Player player(url, over_tcp);
  EXPECT_TRUE(player.shows(255)) << player.process.errors();
}

TEST_F(RtspTest, AViewerStaysThroughAnOutageAndAChangeOfSize) {
  OutputRig camera("[rtsp, rtsp: {name: jpeg, path: jpeg, codec: mjpeg}]", &server);
  camera.play(still(small, 126));
  Player h264(url, over_tcp);
  Player mjpeg(server.url("jpeg"), over_tcp);
  ASSERT_TRUE(h264.shows(126) && mjpeg.shows(128));
  camera.go_down();
  ASSERT_TRUE(h264.shows(no_signal_level) && mjpeg.shows(14));
  camera.play(still({320, 176}, 235));
  ASSERT_TRUE(h264.shows(235) && mjpeg.shows(255));
  EXPECT_EQ(h264.process.errors() + mjpeg.process.errors(), "");
}

TEST_F(RtspTest, ACameraThatWasNeverUpShowsNoSignal) {
  OutputRig camera("[rtsp]", &server);
  camera.go_down();
  const Player player(url, over_tcp);
  EXPECT_TRUE(player.shows(no_signal_level));
  EXPECT_EQ(camera.tally.sent, 0);
}

TEST_F(RtspTest, ACameraThatIsUpButNotYetDecodedDoesNotShowNoSignal) {
  OutputRig camera("[rtsp]", &server);
  camera.go_down();
  camera.outputs->on_packet({.arrived = Clock::now()});
  const Player player(url, over_tcp);
  ASSERT_TRUE(wait_until([&] {
    camera.outputs->on_packet({.arrived = Clock::now()});
    return camera.wants();
  }));
  EXPECT_FALSE(wait_until([&] { return !camera.status().encoder.empty(); }, 8 * frame_interval));
  camera.play();
  ASSERT_TRUE(player.plays());
  EXPECT_GT(player.levels().front(), no_signal_level + 3);
}

TEST_F(RtspTest, RemovingACameraEndsItsViewersAndItsPath) {
  OutputRig camera("[rtsp]", &server);
  camera.play();
  Player player(url, over_tcp);
  ASSERT_TRUE(player.plays());
  camera.close();
  EXPECT_TRUE(player.process.wait());
  EXPECT_THAT(run({"ffprobe", url}).errors, HasSubstr("404"));
}

TEST_F(RtspTest, RemovingACameraEndsAViewerWhoStillWaitsForItsFirstFrame) {
  OutputRig camera("[rtsp]", &server);
  camera.outputs->on_result(result_of(OutputRig::numbered(0), 0));
  Player player(url, over_tcp);
  ASSERT_TRUE(wait_until([&] { return camera.wants(); }));
  camera.close();
  // The server itself would give up on the frame only after 20 s.
  EXPECT_TRUE(player.process.wait(std::chrono::seconds(15)));
}

TEST_F(RtspTest, APathMayLieUnderAnotherAndAUrlMayHaveAQuery) {
  OutputRig camera(
      "[rtsp, rtsp: {name: a, path: lobby-web}, rtsp: {name: b, path: lobby/b},"
      " rtsp: {name: c, path: lobby/c, codec: mjpeg}]",
      &server);
  camera.play();
  EXPECT_EQ(stream_of(url + "/c", "codec_name"), "mjpeg");
  EXPECT_TRUE(Player(url + "/b/?from=nvr", over_tcp).plays(1));
  EXPECT_THAT(run({"ffprobe", url + "/d"}).errors, HasSubstr("404"));
}

TEST_F(RtspTest, ANewViewerGetsNoPictureFromBeforeAChangeOfStages) {
  OutputRig camera("[rtsp]", &server);
  Result bare = result_of(flat_picture(small, 235), 0);
  camera.outputs->on_result(bare);
  camera.outputs->on_stages_changed();
  const Player player(url, over_tcp);
  ASSERT_TRUE(wait_until([&] {
    bare.timing.time += frame_interval;
    camera.outputs->on_result(bare);
    return camera.tally.encoded > 10;
  }));
  camera.play(still(small, 100));
  ASSERT_TRUE(player.plays());
  EXPECT_THAT(player.levels(), testing::Each(testing::Lt(110)));
}

TEST_F(RtspTest, IsNotServedThroughAnHttpTunnel) {
  OutputRig camera("[rtsp]", &server);
  camera.play();
  EXPECT_NE(run({"ffprobe", "-rtsp_transport", "http", url}).status, 0);
  EXPECT_EQ(camera.tally.encoded, 0);
}

TEST_F(RtspTest, APortInUseIsNamed) {
  EXPECT_THAT([&] { const RtspServer second({.port = server.port()}); },
              testing::ThrowsMessage<Error>(testing::AllOf(HasSubstr(std::to_string(server.port())),
                                                           HasSubstr("already in use"))));
}

TEST_F(RtspTest, ALoginGuardsEveryPath) {
  server.set_access({.main = Login{"viewer", "open:sesame"}});
  OutputRig camera("[rtsp]", &server);
  camera.play();
  const std::string address = "127.0.0.1:" + std::to_string(server.port());
  for (const std::string& refused :
       {url, server.url("unknown"), "rtsp://viewer:open@" + address + "/lobby"}) {
    EXPECT_THAT(run({"ffprobe", refused}).errors, HasSubstr("401")) << refused;
  }
  EXPECT_EQ(camera.tally.encoded, 0);
  EXPECT_TRUE(Player("rtsp://viewer:open:sesame@" + address + "/lobby").plays());
}

TEST(RtspTls, ServesRtspsAndNothingInTheClear) {
  const TempFolder folder;
  const TestCertificate certificate = make_certificate(folder);
  RtspServer server(
      {.port = 0, .tls = {{read_file(certificate.file), read_file(certificate.key)}}});
  OutputRig camera("[rtsp]", &server);
  camera.play();
  const std::string url = server.url("lobby");
  ASSERT_TRUE(url.starts_with("rtsps://"));
  EXPECT_TRUE(Player(url).plays());
  EXPECT_NE(run({"ffprobe", "rtsp" + url.substr(5)}).status, 0);
}

std::size_t descriptors() { return files_in("/proc/self/fd").size(); }

TEST(RtspViewers, LeaveNoDescriptorsBehindHoweverTheyGo) {
  const TempFolder folder;
  const TestCertificate certificate = make_certificate(folder);
  for (const bool tls : {false, true}) {
    output::RtspServerSettings settings{.port = 0};
    if (tls) settings.tls = {read_file(certificate.file), read_file(certificate.key)};
    RtspServer server(settings);
    OutputRig camera("[rtsp]", &server);
    camera.play();
    const std::size_t before = descriptors();
    for (int visit = 0; visit < 4; ++visit) {
      Player player(server.url("lobby"), visit < 2 ? over_tcp : Command{});
      ASSERT_TRUE(player.plays(1));
      player.process.signal(visit % 2 == 0 ? SIGKILL : SIGINT);
      ASSERT_TRUE(player.process.wait());
    }
    // GLib keeps one or two for its own threads once it has used them.
    EXPECT_TRUE(wait_until([&] { return descriptors() <= before + 2; })) << descriptors() - before;
  }
}

}  // namespace
}  // namespace cutwater::test
