#include <array>
#include <list>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

/// Clients that are too many, too slow or too wordy.
class ManyClients : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(daemon.processes("lobby", 1)); }

  void add(int count, int port, const std::string& bytes) {
    for (int i = 0; i < count; ++i) crowd.emplace_back(port, bytes);
  }

  int status_of(const std::string& request) const {
    return RawClient(daemon.http_port, request).status();
  }

  void expect_monitoring_works() const {
    EXPECT_EQ(daemon.get("/metrics").status, 200);
    EXPECT_EQ(daemon.get("/healthz").status, 200);
  }

  TestCamera camera{Clip::make({.size = {64, 48}, .frame_rate = 5, .frames = 10})};
  RunningDaemon daemon{fmt::format(
      "cameras: {{lobby: {{source: {}, stall_timeout: 60s, outputs: [rtsp]}}}}", camera.url())};
  std::list<RawClient> crowd;
};

TEST_F(ManyClients, IdlersMakeWayButStreamsAndOtherAddressesStay) {
  RawClient stream(daemon.http_port, get_request("/api/cameras/lobby/stream.mjpeg"));
  ASSERT_TRUE(stream.hears("image/jpeg"));
  RawClient neighbour(daemon.http_port, "GET /healthz HTTP/1.1\r\n", "127.0.0.2");
  add(150, daemon.http_port, "GET /met");
  add(150, daemon.http_port, "");
  expect_monitoring_works();

  // Cut to make room, well before it would have been told that it is too slow.
  EXPECT_EQ(crowd.front().status(), 0);
  neighbour.send("\r\n");
  EXPECT_NE(neighbour.status(), 0);
  EXPECT_TRUE(stream.is_open());
  EXPECT_EQ(daemon.stop(), 0);
}

TEST_F(ManyClients, StreamsAreBoundedAndEndWithTheirClients) {
  const std::array paths{"/api/cameras/lobby/stream.mjpeg", "/api/events"};
  for (const char* path : paths) add(32, daemon.http_port, get_request(path));
  for (RawClient& client : crowd) ASSERT_EQ(client.status(), 200);
  for (const char* path : paths) EXPECT_EQ(status_of(get_request(path)), 503) << path;
  expect_monitoring_works();
  EXPECT_EQ(daemon.get("/api/cameras/lobby/snapshot.jpg").status, 200);

  camera.stall();
  crowd.clear();
  for (const char* path : paths) {
    EXPECT_TRUE(wait_until([&] { return status_of(get_request(path)) == 200; })) << path;
  }
}

TEST_F(ManyClients, IdleAndStreamingClientsCostNoThread) {
  ASSERT_EQ(daemon.get("/api/cameras/lobby/snapshot.jpg").status, 200);
  const double threads = daemon.metric("process_threads");
  add(32, daemon.http_port, get_request("/api/cameras/lobby/stream.mjpeg"));
  for (RawClient& client : crowd) ASSERT_TRUE(client.hears("image/jpeg"));
  add(32, daemon.http_port, get_request("/api/events"));
  add(100, daemon.http_port, get_request("/healthz"));
  for (RawClient& client : crowd) ASSERT_EQ(client.status(), 200);
  // GLib starts and ends a few threads by itself.
  EXPECT_LE(daemon.metric("process_threads"), threads + 3);
}

TEST_F(ManyClients, SnapshotsThatWaitForAFrameAreBounded) {
  camera.stall();
  // A frame that was on its way may still answer the first of them.
  EXPECT_TRUE(wait_until([&] {
    if (crowd.size() < 240)
      add(10, daemon.http_port, get_request("/api/cameras/lobby/snapshot.jpg"));
    return std::ranges::any_of(crowd, [](RawClient& client) {
      return client.heard().find("too many snapshots") != std::string::npos;
    });
  }));
  expect_monitoring_works();
  EXPECT_EQ(daemon.stop(), 0);
}

TEST_F(ManyClients, ARequestThatDripsIsGivenUp) {
  RawClient client(daemon.http_port, "GET /metrics HTTP/1.1\r\nX-Slow: ");
  EXPECT_TRUE(wait_until([&] { return !client.send("x") || !client.heard().empty(); }));
  EXPECT_EQ(client.status(), 408);
  EXPECT_TRUE(client.is_dropped());
}

TEST_F(ManyClients, OversizedAndMalformedRequestsAreRefused) {
  const std::string post = "POST /api/reload HTTP/1.1\r\nHost: localhost\r\n";
  EXPECT_EQ(status_of(get_request("/", fmt::format("Cookie: {:x<100000}\r\n", ""))), 431);
  EXPECT_EQ(status_of(get_request(fmt::format("/{:x<10000}", ""))), 414);
  EXPECT_EQ(status_of(post + fmt::format("Content-Length: 100000\r\n\r\n{:x<100000}", "")), 413);
  EXPECT_EQ(status_of(post + "Transfer-Encoding: chunked\r\n\r\n"), 413);
  EXPECT_EQ(status_of("no request at all\r\n\r\n"), 400);
  EXPECT_EQ(status_of(get_request("/", fmt::format("Range: bytes={:1<8000}-\r\n", ""))), 200);

  RawClient rtsp(daemon.rtsp_port, "OPTIONS * RTSP/1.0\r\n");
  const auto start = Clock::now();
  const std::string line = fmt::format("X-Padding: {:x<4000}\r\n", "");
  EXPECT_TRUE(wait_until([&] { return !rtsp.send(line); }));
  EXPECT_LT(Clock::now() - start, std::chrono::seconds(30))
      << "it was dropped as slow, not as large";
}

TEST_F(ManyClients, OneConnectionServesRequestsInTurnButNeverABodyAsOne) {
  const std::string smuggled = get_request("/readyz");
  RawClient client(
      daemon.http_port,
      get_request("/healthz") +
          get_request("/else", fmt::format("Content-Length: {}\r\n", smuggled.size())) + smuggled);
  ASSERT_TRUE(client.is_dropped());
  EXPECT_THAT(client.heard(), testing::MatchesRegex("HTTP/1.1 200.*HTTP/1.1 404.*/index.m3u8\n"));
}

TEST_F(ManyClients, IdlersKeepNoViewerFromRtsp) {
  const Player first(daemon.rtsp_url("lobby"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(first.plays(1));
  add(520, daemon.rtsp_port, "");
  EXPECT_TRUE(Player(daemon.rtsp_url("lobby"), {"-rtsp_transport", "tcp"}).plays(1));
  EXPECT_TRUE(crowd.front().is_dropped());
  EXPECT_TRUE(first.plays(1));
  // They hold over 1,024 descriptors, which is more than select() can watch.
  expect_monitoring_works();
}

}  // namespace
}  // namespace cutwater::test
