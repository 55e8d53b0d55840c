#include <list>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/curl.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

// `viewer:sesame`, `viewer:sesama` and `prometheus:scrape`.
const std::string viewer = "Basic dmlld2VyOnNlc2FtZQ==";
const std::string guess = "Basic dmlld2VyOnNlc2FtYQ==";
const std::string scraper = "Basic cHJvbWV0aGV1czpzY3JhcGU=";

const std::string auth =
    "auth: {user: viewer, password: sesame, metrics: {user: prometheus, password: scrape}}";

std::string header(const std::string& login) { return "Authorization: " + login + "\r\n"; }

class Access : public testing::Test {
 protected:
  std::string config(const std::string& more) const {
    return fmt::format("cameras: {{lobby: {{source: {}, loop: true, outputs: [rtsp]}}}}\n{}",
                       footage_.string(), more);
  }

 private:
  TempFolder folder_;
  std::filesystem::path footage_ = write_footage(folder_ / "clip.mp4", numbered_footage());
};

TEST_F(Access, ALoginGuardsRtspAndAllButTheHealthChecks) {
  const RunningDaemon daemon(config(auth));
  EXPECT_EQ(daemon.get("/healthz").status, 200);
  for (const char* path : {"/", "/page/main.js", "/metrics", "/api/cameras", "/api/events", "/else",
                           "/api/cameras/lobby/snapshot.jpg", "/api/cameras/lobby/stream.mjpeg"}) {
    EXPECT_EQ(daemon.get(path).status, 401) << path;
  }
  EXPECT_EQ(post_reload(daemon, config("")).status, 401);
  for (const std::string& wrong : {guess, viewer.substr(0, 18), std::string("Basic")}) {
    EXPECT_EQ(daemon.get("/metrics", {{"Authorization", wrong}}).status, 401) << wrong;
  }
  EXPECT_EQ(daemon.get("/", {{"Authorization", viewer}}).status, 200);
  EXPECT_EQ(daemon.get("/metrics", {{"Authorization", "basic" + viewer.substr(5)}}).status, 200);

  EXPECT_THAT(run({"ffprobe", daemon.rtsp_url("lobby")}).errors, HasSubstr("401"));
  EXPECT_TRUE(Player(daemon.rtsp_url("lobby", "viewer:sesame")).plays());
}

TEST_F(Access, TheMetricsLoginOpensNothingElse) {
  const RunningDaemon daemon(config(auth));
  EXPECT_EQ(daemon.get("/metrics", {{"Authorization", scraper}}).status, 200);
  EXPECT_EQ(daemon.get("/api/cameras/lobby/snapshot.jpg", {{"Authorization", scraper}}).status,
            401);
  EXPECT_EQ(post_reload(daemon, config(""), {"--user", "prometheus:scrape"}).status, 401);
  EXPECT_THAT(run({"ffprobe", daemon.rtsp_url("lobby", "prometheus:scrape")}).errors,
              HasSubstr("401"));

  const auto same = daemon.folder.write(
      "same.yaml", config("auth: {user: u, password: p, metrics: {user: u, password: p}}"));
  EXPECT_THAT(cutwater({"check", same}).errors, HasSubstr("same as the main login"));
}

TEST_F(Access, GuessesAreSlowedAndLockNobodyOut) {
  const RunningDaemon daemon(config(auth));
  const std::map<int, std::string> requests{
      {daemon.http_port, "GET /metrics HTTP/1.1\r\n"},
      {daemon.rtsp_port, "OPTIONS " + daemon.rtsp_url("lobby") + " RTSP/1.0\r\nCSeq: 1\r\n"}};
  for (const auto& [port, request] : requests) {
    const auto start = Clock::now();
    std::list<RawClient> guessers;
    for (int i = 0; i < 40; ++i) guessers.emplace_back(port, request + header(guess) + "\r\n");
    RawClient owner(port, request + header(viewer) + "\r\n");
    EXPECT_EQ(guessers.front().status(), 401);
    EXPECT_GE(Clock::now() - start, std::chrono::seconds(1));
    EXPECT_EQ(owner.status(), 200);
  }
}

TEST_F(Access, ANewPasswordEndsWhatTheOldOneOpened) {
  const RunningDaemon daemon(config(auth));
  Player player(daemon.rtsp_url("lobby", "viewer:sesame"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(player.plays());
  RawClient stream(daemon.http_port,
                   get_request("/api/cameras/lobby/stream.mjpeg", header(viewer)));
  RawClient events(daemon.http_port, get_request("/api/events", header(viewer)));
  ASSERT_EQ(stream.status(), 200);
  ASSERT_EQ(events.status(), 200);

  const Command login{"--user", "viewer:sesame"};
  ASSERT_EQ(post_reload(daemon, config(replaced(auth, "scrape", "other")), login).status, 200);
  EXPECT_TRUE(player.plays());
  EXPECT_TRUE(stream.is_open());

  ASSERT_EQ(post_reload(daemon, config(replaced(auth, "sesame", "new")), login).status, 200);
  EXPECT_TRUE(stream.is_dropped());
  EXPECT_TRUE(events.is_dropped());
  EXPECT_TRUE(player.process.wait());
  EXPECT_EQ(daemon.get("/", {{"Authorization", viewer}}).status, 401);
  EXPECT_TRUE(Player(daemon.rtsp_url("lobby", "viewer:new")).plays());
}

TEST_F(Access, WithoutALoginOnlyKnownNamesAreAnswered) {
  const RunningDaemon daemon(config("http: {hosts: [Box.example]}"));
  for (const char* host : {"box.example:9780", "localhost", "127.0.0.1:1", "[::1]:9780"}) {
    EXPECT_EQ(daemon.get("/api/cameras", {{"Host", host}}).status, 200) << host;
  }
  for (const char* host : {"other.example", "127.0.0.1.example", "localhost.example:9780"}) {
    EXPECT_EQ(daemon.get("/api/cameras", {{"Host", host}}).status, 403) << host;
  }
  EXPECT_EQ(daemon.get("/metrics", {{"Host", "other.example"}}).status, 403);
  EXPECT_EQ(daemon.get("/healthz", {{"Host", "other.example"}}).status, 200);
  EXPECT_EQ(RawClient(daemon.http_port, "GET /metrics HTTP/1.0\r\n\r\n").status(), 200);
  EXPECT_THAT(daemon.process.errors(), HasSubstr("add the name to http.hosts"));
  EXPECT_THAT(post_reload(daemon, config("http: {hosts: ['box.example:9780']}")).body,
              HasSubstr("no scheme, port or wildcard"));
}

TEST_F(Access, AnotherOriginIsRefusedEvenWithTheLogin) {
  const RunningDaemon daemon(config(auth));
  const auto reload_from = [&](const std::string& origin) {
    return post_reload(daemon, config(auth), {"--user", "viewer:sesame", "-H", "Origin: " + origin})
        .status;
  };
  for (const char* origin : {"http://other.example", "http://127.0.0.1:1", "null"}) {
    EXPECT_EQ(reload_from(origin), 403) << origin;
  }
  EXPECT_EQ(reload_from(fmt::format("http://127.0.0.1:{}", daemon.http_port)), 200);
}

}  // namespace
}  // namespace cutwater::test
