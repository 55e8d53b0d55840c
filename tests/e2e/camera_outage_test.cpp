#include <csignal>
#include <deque>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/e2e/camera_site.hpp"
#include "tests/e2e/private_network.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

constexpr int no_signal_level = 28;

TEST(CameraOutage, EachKindIsNamedAndOutlivedWhileViewersStay) {
  const auto clip = Clip::make(plain_footage());
  TestCamera late(clip), closing(clip), stalling(clip), hanging(clip);
  late.stop();
  const Site site({{"late", from(late, "outputs: [rtsp]")},
                   {"closing", from(closing, "outputs: [rtsp]")},
                   {"stalling", from(stalling, "stall_timeout: 2s, outputs: [rtsp]")},
                   {"stalling_udp", from(stalling, "stall_timeout: 2s, transport: udp")},
                   {"hanging", from(hanging, "stall_timeout: 1h")}});
  ASSERT_TRUE(site.is_down("late", "refused"));
  EXPECT_EQ(site.daemon.get("/api/cameras/late/snapshot.jpg").status, 503);
  std::deque<Player> viewers;
  for (const char* name : {"late", "closing", "stalling"}) {
    viewers.emplace_back(site.daemon.rtsp_url(name), Command{"-rtsp_transport", "tcp"});
  }
  ASSERT_TRUE(viewers[0].shows(no_signal_level));

  const auto bring_back = [&] {
    for (TestCamera* camera : {&late, &closing, &stalling, &hanging}) {
      camera->resume();
      camera->start();
    }
    ASSERT_TRUE(site.all_play());
    for (const Player& viewer : viewers) ASSERT_TRUE(viewer.shows(plain_level));
  };
  ASSERT_NO_FATAL_FAILURE(bring_back());
  EXPECT_EQ(site.reconnects("late"), 0);

  closing.stop();
  stalling.stall();
  hanging.set_faults({.deaf = true});
  hanging.hang_up();
  ASSERT_TRUE(site.is_down("closing", "the camera closed the connection"));
  ASSERT_TRUE(site.is_down("stalling", "the video has stalled for 2 s"));
  ASSERT_TRUE(site.is_down("stalling_udp", "the video has stalled for 2 s"));
  // It used to answer at once, so it is called again long before its stall_timeout.
  ASSERT_TRUE(site.is_down("hanging", "does not answer"));
  EXPECT_THAT(site.listed("hanging").last_error, HasSubstr("does not answer"));
  EXPECT_EQ(site.daemon.metric(R"(cutwater_frames_in_flight{camera="closing"})"), 0);
  ASSERT_TRUE(viewers[1].shows(no_signal_level) && viewers[2].shows(no_signal_level));

  hanging.resume();
  hanging.hang_up();  // On a slow machine the outage may no longer count as a short one.
  ASSERT_NO_FATAL_FAILURE(bring_back());
  for (const char* name : {"closing", "stalling", "stalling_udp", "hanging"}) {
    EXPECT_GE(site.reconnects(name), 1) << name;
  }
}

TEST(CameraOutage, CausesThatTakeTurnsAreLoggedOnceEach) {
  TestCamera camera(Clip::make(plain_footage()));
  const Site site({{"astray", from(camera.url() + "-2")}});
  const auto fails_with = [&](const char* cause) {
    return wait_until(
        [&] { return site.listed("astray").last_error.find(cause) != std::string::npos; });
  };
  ASSERT_TRUE(fails_with("404"));
  camera.stop();
  ASSERT_TRUE(fails_with("refused"));
  camera.start();
  ASSERT_TRUE(fails_with("404"));

  const std::string log = site.daemon.process.errors();
  EXPECT_THAT(log, HasSubstr("refused"));
  EXPECT_EQ(log.find("answered 404"), log.rfind("answered 404"));
}

TEST(CameraOutage, AWrongPasswordIsSentOnceWhileAWrongPathIsTriedAgainAndAgain) {
  const auto clip = Clip::make(plain_footage());
  const TestCamera basic(clip, {.user = "admin", .password = "right"});
  const TestCamera digest(clip, {.user = "admin", .password = "right", .digest = true});
  const TestCamera open(clip);
  const Clock::time_point start = Clock::now();
  const Site site({{"basic", from(basic, "user: admin, password: stale")},
                   {"digest", from(digest, "user: admin, password: stale")},
                   {"anonymous", from(digest)},
                   {"astray", from(open.url() + "-2")}});
  for (const char* name : {"basic", "digest"}) {
    ASSERT_TRUE(site.is_down(name, "access denied: the user or the password is wrong"));
  }
  ASSERT_TRUE(site.is_down("anonymous", "access denied: the source wants a user and a password"));
  ASSERT_TRUE(site.is_down("astray", "404"));
  ASSERT_TRUE(wait_until([&] { return open.connections() >= 8; }));

  for (const TestCamera* camera : {&basic, &digest}) {
    const int failed = camera->failed_logins();
    EXPECT_GE(failed, 1);
    EXPECT_LE(failed, 1 + (Clock::now() - start) / std::chrono::seconds(30));
  }
}

/// A camera that asks for a login only from the method in $1 on. It notes each login in the file
/// $2.
constexpr const char* late_guard = R"sh(
sdp='v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n'
while read -r method _; do
  while read -r name value && [ "$value" ]; do
    case $name in
      CSeq:) number=$value ;;
      Authorization:) echo "$method" >>"$2" ;;
    esac
  done
  [ "$method" = "$1" ] && guarded=yes
  status='200 OK' body=
  case $guarded$method in
    yes*) status='401 Unauthorized' header='WWW-Authenticate: Basic realm="camera"' ;;
    OPTIONS) header='Public: DESCRIBE, SETUP, PLAY, TEARDOWN' ;;
    DESCRIBE) header="Content-Length: $(printf "$sdp" | wc -c)" body=$sdp ;;
    SETUP) header='Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1' ;;
  esac
  printf "RTSP/1.0 $status\r\nCSeq: $number\n$header\r\n\r\n$body"
done)sh";

TEST(CameraOutage, AWrongPasswordIsSentOnceWhicheverRequestNeedsIt) {
  const TempFolder folder;
  const auto script = folder.write("camera", late_guard);
  std::deque<Subprocess> servers;
  Site::Cameras cameras;
  for (const char* method : {"OPTIONS", "SETUP", "PLAY"}) {
    const int port = free_port();
    servers.emplace_back(Command{
        "socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1", port),
        fmt::format("EXEC:sh {} {} {}", script.string(), method, (folder / method).string())});
    cameras[method] = from(fmt::format("rtsp://127.0.0.1:{}/", port), "user: a, password: stale");
  }
  Site site(cameras);
  for (const auto& [method, settings] : cameras) EXPECT_TRUE(site.is_down(method, "access denied"));
  site.finish();
  for (const auto& [method, settings] : cameras)
    EXPECT_EQ(read_file(folder / method), method + "\n");
}

TEST(CameraOutage, ViewersSeeNoSignalWhileEveryFrameFails) {
  Footage footage = plain_footage();
  footage.keyframe_interval = 1;
  footage.options = {"-slices", "4"};
  TestCamera lossy(Clip::make(footage));
  const Site site({{"lossy", from(lossy, "outputs: [rtsp]")}});
  const Player viewer(site.daemon.rtsp_url("lossy"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(viewer.shows(plain_level));

  lossy.set_faults({.lose_every = 3});
  ASSERT_TRUE(viewer.shows(no_signal_level));
  EXPECT_EQ(site.listed("lossy").state, "up");

  lossy.resume();
  EXPECT_TRUE(viewer.shows(plain_level));
  EXPECT_EQ(site.reconnects("lossy"), 0);
}

// Hanging up can deadlock with a frame that is on its way through GStreamer. The daemon hangs up on
// these cameras at every first frame.
TEST(CameraOutage, HangsUpWhileFramesPourIn) {
  const auto too_wide =
      Clip::make({.size = {8208, 16}, .frame_rate = 1000, .frames = 10, .source = "color=r=1000"});
  std::deque<TestCamera> cameras;
  Site::Cameras settings;
  for (const char* name : {"a", "b", "c"}) settings[name] = from(cameras.emplace_back(too_wide));
  const Site site(settings);
  ASSERT_TRUE(site.is_down("a", "the picture is 8208x16, and the limit is 8192x8192"));
  for (const TestCamera& camera : cameras) {
    EXPECT_TRUE(wait_until([&] { return camera.connections() >= 15; }));
  }
}

/// Adds two cameras: one that gives up soon, and one that is still waiting when the daemon stops.
void add_pair(Site::Cameras& cameras, const std::string& name, const std::string& source) {
  cameras[name] = from(source, "stall_timeout: 1s");
  cameras[name + "_patient"] = from(source, "stall_timeout: 1h");
}

TEST(CameraOutage, ADeadSocketHoldsUpNeitherRetriesNorShutdown) {
  const SilentListener silent;
  Site::Cameras cameras;
  for (const char* scheme : {"rtsp", "rtsps", "http", "https", "rtmp", "rtmps"}) {
    add_pair(cameras, scheme, fmt::format("{}://127.0.0.1:{}/a/b", scheme, silent.port()));
  }
  const TestCamera camera(Clip::make(plain_footage()));
  const int port = free_port();
  Subprocess cable({"socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1,reuseaddr", port),
                    fmt::format("TCP:127.0.0.1:{}", camera.port())});
  cameras["unplugged"] = from(fmt::format("rtsp://127.0.0.1:{}/stream", port));

  Site site(cameras);
  ASSERT_TRUE(site.plays("unplugged"));
  cable.signal(SIGSTOP);
  for (const char* name : {"rtsp", "rtsps", "http", "https", "rtmp", "rtmps"}) {
    EXPECT_TRUE(site.is_down(name, "the source does not answer")) << name;
  }
  EXPECT_EQ(site.listed("http_patient").state, "connecting");
  site.finish();
}

/// Takes the private network's name queries, and answers none.
class SilentNameServer {
 public:
  SilentNameServer() {
    const sockaddr_in address{AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  ~SilentNameServer() { close(socket_); }

  bool was_asked() const { return recv(socket_, nullptr, 0, MSG_DONTWAIT | MSG_PEEK) >= 0; }

 private:
  int socket_ = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

TEST(CameraOutage, ANameLookupHoldsUpNeitherRetriesNorShutdown) {
  in_private_network([] {
    const SilentNameServer name_server;
    Site::Cameras cameras;
    for (const char* scheme : {"rtsp", "http", "rtmp", "srt"}) {
      add_pair(cameras, scheme, fmt::format("{}://camera.invalid:9000", scheme));
    }
    Site site(cameras);
    for (const char* name : {"rtsp", "http", "rtmp", "srt"}) {
      EXPECT_TRUE(site.is_down(name, "the source does not answer")) << name;
    }
    EXPECT_TRUE(name_server.was_asked());
    site.finish();
  });
}

}  // namespace
}  // namespace cutwater::test
