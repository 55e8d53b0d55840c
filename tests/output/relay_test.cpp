#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "output/files/file.hpp"
#include "output/queued_sink.hpp"
#include "tests/output/rig.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

std::string push_to(const std::string& url) { return "[push: {url: '" + url + "'}]"; }

class Push : public testing::TestWithParam<std::string> {
 protected:
  /// ffmpeg as the server that is pushed to.
  Player listen() const {
    if (GetParam() == "srt") return Player(url + "?mode=listener", {"-analyzeduration", "200000"});
    if (GetParam() == "rtsp") return Player(url, {"-rtsp_flags", "listen"});
    return Player(url, {"-listen", "1", "-analyzeduration", "200000"});
  }

  const std::string url = fmt::format("{}://127.0.0.1:{}{}", GetParam(), free_port(),
                                      GetParam() == "srt" ? "" : "/live/key");
};

TEST_P(Push, ReachesAServerThatStartsLateAndOneThatRestarts) {
  Camera camera(push_to(url));
  camera.play();
  ASSERT_TRUE(wait_until([&] { return !camera.status().error.empty(); }));
  for (int run = 0; run < 2; ++run) {
    const Player server = listen();
    ASSERT_TRUE(server.plays(10)) << server.process.errors() << camera.status().error;
    EXPECT_EQ(camera.status().error, "");
    EXPECT_GE(server.levels().back(), level_of(0) - 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, Push, testing::Values("rtsp", "rtmp", "srt"),
                         [](const auto& scheme) { return scheme.param; });

TEST(PushFailure, NamesTheServerButNoSecret) {
  const int port = free_port();
  Camera camera(push_to(fmt::format("rtmp://me:secret@127.0.0.1:{}/live/secret", port)));
  camera.play();
  ASSERT_TRUE(wait_until([&] { return !camera.tally.last_error().empty(); }));
  EXPECT_EQ(camera.tally.last_error(),
            fmt::format("cannot push to rtmp://127.0.0.1:{}: Connection refused", port));
}

TEST(PushFailure, AWrongPasswordIsNamedAndNotRetriedAtOnce) {
  const output::RtspServer server({.port = 0, .login = {{"me", "right"}}});
  Camera camera(push_to(fmt::format("rtsp://me:wrong@127.0.0.1:{}/a", server.port())));
  camera.play();
  ASSERT_TRUE(wait_until([&] { return !camera.tally.last_error().empty(); }));
  EXPECT_THAT(camera.tally.last_error(), HasSubstr("password was refused"));
  EXPECT_FALSE(wait_until([&] { return camera.wants(); }, std::chrono::seconds(1)));
}

TEST(PushFailure, ASilentServerCostsOtherOutputsNoFrame) {
  const SilentListener silent;
  const TempFolder folder;
  Camera camera(fmt::format("[record: {{dir: {}}}, push: {{url: 'rtsp://127.0.0.1:{}/a'}}]",
                            folder.path().string(), silent.port()));
  camera.send(1);
  ASSERT_TRUE(wait_until([&] { return silent.was_called(); }));
  camera.send(99);
  camera.close();
  EXPECT_GT(camera.tally.dropped, 0);
  EXPECT_EQ(levels_in(files_in(folder.path()).at(0)).size(), 100);
}

/// A disk whose writes return only when the test lets them.
class DeadDisk final : public output::Destination {
 public:
  explicit DeadDisk(std::shared_ptr<std::atomic<bool>> stuck) : stuck_(std::move(stuck)) {}

  bool write(const output::Packet&) override {
    *stuck_ = true;
    stuck_->wait(true);
    return true;
  }
  void close() override {}
  void abandon() override {}

 private:
  std::shared_ptr<std::atomic<bool>> stuck_;
};

TEST(QueuedSink, ADeadDiskHoldsUpNeitherFramesNorShutdown) {
  Tally tally;
  const auto stuck = std::make_shared<std::atomic<bool>>(false);
  {
    output::QueuedSink sink(std::make_unique<DeadDisk>(stuck), {.queued_packets = 4},
                            std::make_shared<output::Reporter>("lobby", "record", tally));
    output::Packet packet{.bytes = std::make_shared<std::string>()};
    sink.deliver(packet);
    ASSERT_TRUE(wait_until([&] { return stuck->load(); }));
    packet.keyframe = false;
    for (int i = 0; i < 10; ++i) sink.deliver(packet);
    EXPECT_EQ(tally.dropped, 10);
    EXPECT_TRUE(sink.needs_keyframe());
  }
  *stuck = false;
  stuck->notify_all();
}

class Shm : public testing::Test {
 protected:
  /// Writes the frames to standard output, as a program that took the caps at their word.
  Command reader(const std::string& caps) const {
    return {"gst-launch-1.0",
            "-q",
            "shmsrc",
            "socket-path=" + socket.string(),
            "is-live=true",
            "!",
            caps,
            "!",
            "videoconvert",
            "!",
            "video/x-raw,format=GRAY8",
            "!",
            "fdsink"};
  }

  TempFolder folder;
  const std::filesystem::path socket = folder / "run" / "lobby";
  const std::string yaml = "[shm: {path: " + socket.string() + "}]";
};

TEST_F(Shm, ShmsrcReadsFramesWithTheGivenCapsThroughAChangeOfSize) {
  Camera camera(yaml);
  camera.play([](int) { return flat_picture({38, 21}, 100); });
  ASSERT_TRUE(wait_until([&] { return !camera.status().caps.empty(); }));
  EXPECT_THAT(camera.status().caps, HasSubstr("format=I420,width=38,height=21,framerate=25/1"));
  EXPECT_FALSE(camera.wants());

  const Subprocess process(reader(camera.status().caps));
  const auto shows = [&](char level) {
    return wait_until(
        [&] { return process.output().find(std::string(38, level)) != std::string::npos; });
  };
  ASSERT_TRUE(shows(100)) << process.errors();
  EXPECT_EQ(camera.status().viewers, 1);
  camera.play([](int) { return flat_picture({20, 10}, 50); });
  EXPECT_TRUE(shows(50)) << process.errors();
}

TEST_F(Shm, AStuckReaderLosesFramesAndHoldsUpNothing) {
  Camera camera(yaml);
  camera.play();
  ASSERT_TRUE(wait_until([&] { return !camera.status().caps.empty(); }));
  Subprocess process(reader(camera.status().caps));
  ASSERT_TRUE(wait_until([&] { return !process.output().empty(); }));
  process.signal(SIGSTOP);
  EXPECT_TRUE(wait_until([&] { return camera.tally.dropped > 5; }));
  camera.close();
  EXPECT_FALSE(exists(socket));
}

TEST_F(Shm, TakesOverASocketOnlyOnceItsOwnerIsDead) {
  create_directories(socket.parent_path());
  std::optional<output::Descriptor> owner(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  socket.native().copy(address.sun_path, sizeof(address.sun_path) - 1);
  ASSERT_EQ(bind(owner->get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  ASSERT_EQ(listen(owner->get(), 1), 0);

  Camera camera(yaml);
  camera.play();
  EXPECT_THAT(camera.status().error, HasSubstr("another program is using"));
  owner.reset();
  EXPECT_TRUE(wait_until([&] { return camera.status().error.empty(); }));
  EXPECT_THAT(files_in(socket.parent_path()), testing::ElementsAre(socket));
}

TEST_F(Shm, NeverReplacesAFile) {
  create_directories(socket.parent_path());
  folder.write(socket, "precious");
  const Camera camera(yaml);
  EXPECT_THAT(camera.status().error, HasSubstr("is not a socket"));
  EXPECT_EQ(read_file(socket), "precious");
}

}  // namespace
}  // namespace cutwater::test
