#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/lobby.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string push_to(const std::string& url) { return "[push: {url: '" + url + "'}]"; }

class Pushing : public testing::TestWithParam<std::string> {
 protected:
  const Relay relay{GetParam()};
};

TEST_P(Pushing, ReachesAServerThatStartsLateAndOneThatRestarts) {
  Lobby lobby(push_to(relay.url()));
  ASSERT_TRUE(lobby.fails("push", fmt::format("cannot push to {}://127.0.0.1:", GetParam())));
  for (int run = 0; run < 2; ++run) {
    const Player server = relay.start();
    ASSERT_TRUE(server.shows(level_of(10))) << server.process.errors();
    EXPECT_TRUE(server.shows(level_of(20)));
    EXPECT_TRUE(run == 0 || wait_until([&] { return lobby.output("push").error.empty(); }));
  }
  EXPECT_EQ(lobby.daemon.stop(), 0);
  EXPECT_THAT(lobby.daemon.process.errors(), Not(HasSubstr(Relay::key)));
}

TEST_P(Pushing, KeepsItsConnectionThroughAnOutageOfTheCamera) {
  const Player server = relay.start();
  Lobby lobby(push_to(relay.url()));
  ASSERT_TRUE(server.plays()) << server.process.errors();
  lobby.camera.stop();
  EXPECT_TRUE(server.shows(no_signal_luma));
  lobby.camera.start();
  EXPECT_TRUE(server.shows(level_of(10))) << server.process.errors();
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

INSTANTIATE_TEST_SUITE_P(, Pushing, testing::Values("rtsp", "rtmp", "srt"),
                         [](const auto& scheme) { return scheme.param; });

TEST(PushingFails, WithTheServersNameButNoSecret) {
  const int port = free_port();
  const Lobby lobby(push_to(fmt::format("rtmp://me:sesame@127.0.0.1:{}/live/sesame", port)));
  const auto message = fmt::format("cannot push to rtmp://127.0.0.1:{}: Connection refused", port);
  ASSERT_TRUE(wait_until([&] { return lobby.errors("push") >= 3; }));
  EXPECT_THAT(lobby.log_of("push"), testing::ElementsAre(message));
  EXPECT_THAT(lobby.daemon.get("/api/cameras").body + lobby.daemon.get("/metrics").body +
                  lobby.daemon.process.errors(),
              Not(HasSubstr("sesame")));
}

TEST(PushingFails, WithoutFfmpegsOwnWordsEvenIfNoCameraWasEverUp) {
  const RunningDaemon daemon(
      fmt::format("cameras: {{a: {{source: 'rtsp://127.0.0.1:{}/', outputs: {}}}}}", free_port(),
                  push_to(Relay("rtmp").url())));
  ASSERT_TRUE(wait_until([&] { return daemon.metric("cutwater_output_errors_total") > 0; }));
  EXPECT_THAT(daemon.process.errors(), Not(HasSubstr(" @ 0x")));
}

TEST(PushingOverSrt, TakesAPercentEncodedPassphrase) {
  const std::string url = fmt::format("srt://127.0.0.1:{}?", free_port());
  const Player server(url + "mode=listener",
                      {"-passphrase", "open @+&sesame", "-analyzeduration", "200000"});
  const Lobby lobby(push_to(url + "passphrase=open%20%40+%26sesame&latency=20000"));
  EXPECT_TRUE(server.plays()) << server.process.errors();
}

TEST(PushingFails, OnAWrongPasswordWhichIsNotTriedAgainAtOnce) {
  const TestCamera server(Clip::make(numbered_footage()), {.user = "me", .password = "right"});
  const Lobby lobby(push_to(replaced(server.url(), "//", "//me:wrong@")));
  ASSERT_TRUE(lobby.fails("push", "the user name or password was refused"));
  ASSERT_TRUE(lobby.daemon.processes("lobby", 25));
  EXPECT_EQ(server.connections(), 1);
}

TEST(PushingFails, OnASilentServerWhichDoesNotHoldUpShutdown) {
  const SilentListener silent;
  Lobby lobby(push_to(fmt::format("rtsp://127.0.0.1:{}/a", silent.port())));
  EXPECT_TRUE(lobby.fails("push", "no answer for 5 s"));
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

}  // namespace
}  // namespace cutwater::test
