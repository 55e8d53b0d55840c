#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/lobby.hpp"
#include "tests/e2e/private_mount.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// A width of 38 needs padded rows in GStreamer's layout.
Footage flat(int luma, Size size = {38, 22}) {
  return {.size = size,
          .frames = 10,
          .source = fmt::format("color=s=16x16,format=yuv420p,geq=lum={}:cb=128:cr=128", luma),
          .options = {"-qp", "1"}};
}

class SharedMemory : public testing::Test {
 protected:
  Subprocess read(const Lobby& lobby) const {
    EXPECT_TRUE(wait_until([&] { return !lobby.output("shm").caps.empty(); }));
    return Subprocess(shm_reader(socket, lobby.output("shm").caps));
  }

  [[nodiscard]] static bool shows(const Subprocess& reader, int luma) {
    const std::string row(38, static_cast<char>(luma));
    return wait_until([&] { return reader.output().find(row) != std::string::npos; });
  }

  const TempFolder folder;
  const fs::path socket = folder / "run" / "lobby";
  const std::string outputs = "[shm: {path: " + socket.string() + "}]";
};

TEST_F(SharedMemory, ShmsrcReadsWithTheApisCapsThroughAChangeOfSizeAndAnOutage) {
  Lobby lobby(outputs, flat(100));
  const Subprocess reader = read(lobby);
  EXPECT_THAT(lobby.output("shm").caps, HasSubstr("format=I420,width=38,height=22,framerate="));
  ASSERT_TRUE(shows(reader, 100)) << reader.errors();
  EXPECT_EQ(lobby.output("shm").viewers, 1);

  lobby.camera.set_clip(Clip::make(flat(50, {64, 48})));
  EXPECT_TRUE(shows(reader, 50)) << reader.errors();
  lobby.camera.stop();
  EXPECT_TRUE(shows(reader, no_signal_luma)) << reader.errors();
  EXPECT_EQ(lobby.daemon.stop(), 0);
  EXPECT_FALSE(exists(socket));
}

TEST_F(SharedMemory, TakesOverASocketOnlyOnceItsOwnerIsDead) {
  // Where it may, this keeps what the killed daemon leaves out of the machine's /dev/shm.
  const auto memory = PrivateMount::small_disk("/dev/shm", "4m");
  Lobby owner(outputs, flat(100));
  Lobby second(outputs, flat(50));
  ASSERT_TRUE(second.fails("shm", "another program is using the socket"));
  owner.daemon.process.signal(SIGKILL);
  ASSERT_TRUE(wait_until([&] { return second.output("shm").error.empty(); }));
  EXPECT_TRUE(shows(read(second), 50));
  EXPECT_THAT(files_in(socket.parent_path()), ElementsAre(socket));
  EXPECT_EQ(second.daemon.stop(), 0);
}

TEST_F(SharedMemory, NeverReplacesAFile) {
  create_directories(socket.parent_path());
  folder.write(socket, "precious");
  const Lobby lobby(outputs);
  EXPECT_TRUE(lobby.fails("shm", "exists and is not a socket"));
  EXPECT_EQ(read_file(socket), "precious");
}

TEST_F(SharedMemory, ADeletedSocketIsReportedAndMadeAgain) {
  Lobby lobby(outputs, flat(100));
  ASSERT_TRUE(exists(socket));
  fs::remove_all(socket.parent_path());
  ASSERT_TRUE(wait_until([&] { return lobby.log_of("shm").size() == 2; }));
  EXPECT_THAT(lobby.log_of("shm"),
              ElementsAre(HasSubstr("cannot find the socket"), "working again"));
  EXPECT_TRUE(shows(read(lobby), 100));
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

TEST_F(SharedMemory, AFullDevShmFailsThatOutputAloneUntilThereIsRoom) {
  const auto memory = PrivateMount::small_disk("/dev/shm", "4m");
  if (!memory.problem().empty()) GTEST_SKIP() << memory.problem();
  memory.fill();
  Lobby lobby(outputs, flat(100));
  ASSERT_TRUE(lobby.fails("shm", "from /dev/shm: No space left on device"));
  ASSERT_TRUE(lobby.daemon.processes("lobby", 10));

  memory.make_room();
  ASSERT_TRUE(wait_until([&] { return lobby.output("shm").error.empty(); }));
  memory.fill();
  EXPECT_TRUE(shows(read(lobby), 100));
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

}  // namespace
}  // namespace cutwater::test
