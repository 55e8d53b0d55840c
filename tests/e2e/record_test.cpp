#include <csignal>
#include <map>

#include <fmt/chrono.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/lobby.hpp"
#include "tests/e2e/private_mount.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Lt;
using testing::Not;

/// How a segment that began at this second would be named, up to its milliseconds.
std::string name_at(WallClock::time_point time) {
  return fmt::format("lobby_record_{:%Y%m%dT%H%M%S}", fmt::gmtime(WallClock::to_time_t(time)));
}

class RecordingTest : public testing::Test {
 protected:
  /// The output under test, and one named `other` on another disk that shares its encoder.
  std::string outputs(const std::string& settings = "") const {
    return fmt::format(
        "[record: {{dir: '{}', bitrate: 800k, {}}}, record: {{name: other, dir: ., bitrate: "
        "800k}}]",
        dir.string(), settings);
  }

  [[nodiscard]] bool gets_files(std::size_t count) const {
    return wait_until([&] { return files_in(dir).size() >= count; });
  }

  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files_in(dir)) bytes += fs::file_size(file);
    return bytes;
  }

  void expect_every_file_to_play() const {
    for (const fs::path& file : files_in(dir)) EXPECT_THAT(levels_in(file), Not(IsEmpty())) << file;
  }

  static void expect_no_harm_to_the_other(const Lobby& lobby) {
    EXPECT_TRUE(lobby.sends("other", 10));
    EXPECT_EQ(lobby.errors("other"), 0);
    EXPECT_EQ(lobby.daemon.get("/healthz").status, 200);
  }

  const TempFolder folder;
  const fs::path dir = folder / "disk" / "caméra: 100%d";
};

TEST_F(RecordingTest, FilesAreFragmentedStartOnAKeyframeAndAreNamedInUtc) {
  const std::string earliest = name_at(WallClock::now());
  Lobby lobby(outputs("segment: 1s"), numbered_footage(), {.environment = {"TZ=JST-9"}});
  ASSERT_TRUE(gets_files(3));
  ASSERT_EQ(lobby.daemon.stop(), 0);

  for (const fs::path& file : files_in(dir)) {
    EXPECT_THAT(file.filename().string(), AllOf(Ge(earliest), Lt(name_at(WallClock::now() + 1s))));
    EXPECT_THAT(read_file(file), HasSubstr("moof"));
    EXPECT_THAT(output_of({"ffprobe", "-v", "error", "-show_entries", "packet=flags", "-of",
                           "csv=p=0", file}),
                testing::StartsWith("K"));
  }
  expect_every_file_to_play();
}

TEST_F(RecordingTest, AKilledDaemonLosesAtMostASecondAndItsSuccessorOverwritesNothing) {
  std::map<fs::path, std::string> earlier;
  // Early in the first file, just after a cut, and in the middle of a later file.
  for (const int frames : {16, 27, 44}) {
    Lobby lobby(outputs("segment: 1s"));
    ASSERT_TRUE(lobby.sends("record", frames));
    const double due =
        lobby.daemon.metric("cutwater_frames_processed_total") - lobby.dropped("record");
    lobby.daemon.process.signal(SIGKILL);
    ASSERT_TRUE(lobby.daemon.process.wait());

    for (const auto& [file, bytes] : earlier) EXPECT_EQ(read_file(file), bytes) << file;
    std::size_t kept = 0;
    for (const fs::path& file : files_in(dir)) {
      if (earlier.emplace(file, read_file(file)).second) kept += levels_in(file).size();
    }
    EXPECT_GT(kept, 0);
    EXPECT_GE(kept, due - numbered_footage().frame_rate);
  }
}

/// Plants files of this age that are not the output's, though they look much like its own.
std::vector<fs::path> plant_strangers(const TempFolder& folder, const fs::path& dir, Duration age) {
  fs::create_directories(dir / "lobby_record_20190101T000000.000Z.mp4");
  std::vector<fs::path> planted;
  for (const char* name :
       {"lobby_other_20200101T000000.000Z.mp4", "yard_record_20200101T000000.000Z.mp4",
        "lobby_record_2_20200101T000000.000Z.mp4", "lobby_record_20200101T000000.000Z.mp4.keep",
        "lobby_record_holiday.mp4",
        "lobby_record_20190101T000000.000Z.mp4/lobby_record_20200101T000000.000Z.mp4"}) {
    planted.push_back(folder.write(dir / name, "precious"));
    fs::last_write_time(planted.back(), fs::file_time_type::clock::now() - age);
  }
  planted.push_back(dir / "lobby_record_20180101T000000.000Z.mp4");
  fs::create_symlink(planted.front(), planted.back());
  return planted;
}

TEST_F(RecordingTest, MaxSizeDeletesItsOwnOldestSegmentsAndNothingElse) {
  const auto strangers = plant_strangers(folder, dir, 1h);
  const fs::path own = folder.write(dir / "lobby_record_20200101T000000.000Z.mp4", "old");
  Lobby lobby(outputs("max_size: 200kB"), noisy_footage({160, 120}));
  ASSERT_TRUE(wait_until([&] { return !exists(own); }));
  ASSERT_TRUE(lobby.sends("record", 25));
  const std::string recent = name_at(WallClock::now() - 1s);
  ASSERT_TRUE(lobby.sends("record", 25));
  ASSERT_EQ(lobby.daemon.stop(), 0);

  for (const fs::path& stranger : strangers) EXPECT_TRUE(fs::remove(stranger)) << stranger;
  EXPECT_TRUE(fs::remove(dir / "lobby_record_20190101T000000.000Z.mp4"));
  EXPECT_LE(bytes_on_disk(), 200'000);
  ASSERT_GE(bytes_on_disk(), 50'000);
  EXPECT_GE(files_in(dir).back().filename().string(), recent);
}

TEST_F(RecordingTest, KeepDeletesOnlyItsOwnOldSegmentsEvenWhileTheCameraIsDown) {
  const auto strangers = plant_strangers(folder, dir, 25h);
  const fs::path old = folder.write(dir / "lobby_record_20200101T000000.000Z.mp4", "old");
  const fs::path recent = folder.write(dir / "lobby_record_20200102T000000.000Z.mp4", "recent");
  fs::last_write_time(old, fs::file_time_type::clock::now() - 25h);
  fs::last_write_time(recent, fs::file_time_type::clock::now() - 23h);
  RunningDaemon daemon(
      fmt::format("cameras: {{lobby: {{source: missing.mp4, outputs: {}}}}}", outputs("keep: 1d")));
  ASSERT_TRUE(wait_until([&] { return !exists(old); }));
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(exists(recent));
  for (const fs::path& stranger : strangers) EXPECT_TRUE(exists(stranger)) << stranger;
}

TEST_F(RecordingTest, AClockThatStepsAMonthAheadDeletesNothing) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "libfaketime and AddressSanitizer both replace the clock's functions";
#endif
  const fs::path offset = folder.write("offset", "+0\n");
  std::string preload = output_of({"faketime", "-m", "now", "printenv", "LD_PRELOAD"});
  preload.pop_back();
  Lobby lobby(
      outputs("segment: 1s, keep: 7d"), numbered_footage(),
      {.environment = {"LD_PRELOAD=" + preload, "FAKETIME_TIMESTAMP_FILE=" + offset.string(),
                       "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1", "NO_FAKE_STAT=1"}});
  ASSERT_TRUE(gets_files(2));
  const auto before = files_in(dir);
  fs::rename(folder.write("next", "+30d\n"), offset);
  ASSERT_TRUE(gets_files(before.size() + 2));
  EXPECT_THAT(files_in(dir), testing::IsSupersetOf(before));
  EXPECT_THAT(lobby.daemon.process.errors(),
              HasSubstr("the system clock stepped forward by 30 days"));
}

TEST_F(RecordingTest, AFullDiskFailsThatOutputAloneUntilThereIsRoom) {
  const auto disk = PrivateMount::small_disk(folder / "disk", "16m");
  if (!disk.problem().empty()) GTEST_SKIP() << disk.problem();
  Lobby lobby(outputs("segment: 1s"), noisy_footage({160, 120}));
  ASSERT_TRUE(gets_files(2));
  const fs::path first = files_in(dir).front();
  const std::string before = read_file(first);

  disk.fill();
  const std::string message = "cannot write in " + dir.string() + ": No space left on device";
  ASSERT_TRUE(lobby.fails("record", message));
  ASSERT_TRUE(wait_until([&] { return lobby.errors("record") >= 3; }));
  expect_no_harm_to_the_other(lobby);
  EXPECT_THAT(lobby.log_of("record"), Contains(message).Times(1));

  const std::string last = files_in(dir).back();
  disk.make_room();
  ASSERT_TRUE(wait_until(
      [&] { return files_in(dir).back() > last && lobby.output("record").error.empty(); }));
  ASSERT_EQ(lobby.daemon.stop(), 0);
  EXPECT_EQ(lobby.log_of("record").back(), "working again");
  EXPECT_EQ(read_file(first), before);
  expect_every_file_to_play();
}

TEST_F(RecordingTest, ADeletedFolderIsReportedAndMadeAgain) {
  Lobby lobby(outputs());
  ASSERT_TRUE(gets_files(1));
  fs::remove_all(dir);
  ASSERT_TRUE(gets_files(1));
  expect_no_harm_to_the_other(lobby);
  EXPECT_EQ(lobby.errors("record"), 1);
  ASSERT_EQ(lobby.daemon.stop(), 0);
  EXPECT_THAT(lobby.log_of("record"), ElementsAre(HasSubstr("was deleted"), "working again"));
  expect_every_file_to_play();
}

TEST_F(RecordingTest, AFolderThatCannotBeMadeFailsThatOutputAloneUntilItCan) {
  const fs::path obstacle = folder.write("disk", "");
  Lobby lobby(outputs());
  ASSERT_TRUE(wait_until([&] { return lobby.errors("record") >= 3; }));
  expect_no_harm_to_the_other(lobby);
  fs::remove(obstacle);
  ASSERT_TRUE(gets_files(1));
  ASSERT_EQ(lobby.daemon.stop(), 0);
  EXPECT_THAT(lobby.log_of("record"),
              ElementsAre("cannot create " + dir.string() + ": Not a directory", "working again"));
}

}  // namespace
}  // namespace cutwater::test
