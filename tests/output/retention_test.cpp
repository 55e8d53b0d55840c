#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "output/record/archive.hpp"
#include "tests/support/player.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using output::Archive;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Duration day = 24h;

/// Archives on a machine whose clocks the test sets.
class RetentionTest : public testing::Test {
 protected:
  /// As a new process would, it knows only what is on disk.
  Archive& start(const output::Retention& limits, const std::string& prefix = "a_") {
    archive.reset();
    return archive.emplace(folder / "", output::NamePattern{prefix, ".mp4"}, limits,
                           [this] { return clocks; });
  }

  /// Writes a file of 100 bytes, which gets the wall clock's time as the kernel would give it.
  fs::path record() {
    Archive::Entry entry = archive->create(clocks.wall);
    entry.file.append(std::string(100, 'x'));
    const timespec time{.tv_sec = WallClock::to_time_t(clocks.wall)};
    const std::array times{time, time};
    EXPECT_EQ(utimensat(AT_FDCWD, entry.path.c_str(), times.data(), 0), 0);
    archive->prune(entry.path);
    return entry.path;
  }

  void pass(Duration time) {
    clocks.uptime += time;
    step(time);
  }

  void step(Duration by) {
    clocks.wall += by;
    if (archive) archive->prune();
  }

  void reboot(Duration off_for) {
    archive.reset();
    clocks = {clocks.boot_id + "+", 20s, clocks.wall + off_for + 20s};
  }

  std::vector<fs::path> files() const { return files_in(folder / ""); }

  TempFolder folder;
  output::ClockReading clocks{"boot", 1h, WallClock::time_point(1'800'000'000s)};
  std::optional<Archive> archive;
};

TEST_F(RetentionTest, AStepForwardDeletesNothingAndTheTrueAgeStillCounts) {
  start({.keep = 7 * day});
  const fs::path before = record();
  pass(day);
  testing::internal::CaptureStderr();
  step(30 * day);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("stepped forward by 30 days"));
  const fs::path during = record();
  pass(5s);
  step(-30 * day);
  pass(6 * day - 1min);
  EXPECT_THAT(files(), ElementsAre(before, during));
  pass(2min);
  EXPECT_THAT(files(), ElementsAre(during));
  pass(day);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(RetentionTest, ARestartDuringAStepDeletesNothing) {
  start({.keep = 7 * day});
  const fs::path file = record();
  archive.reset();
  step(30 * day);
  start({.keep = 7 * day}).prune();
  EXPECT_THAT(files(), ElementsAre(file));
  pass(7 * day + 1min);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(RetentionTest, WhatWasRecordedWhileTheClockWasBehindIsNotTakenForOld) {
  start({.keep = 7 * day});
  step(0s);
  step(-30 * day);
  const fs::path file = record();
  reboot(30 * day + 1h);
  start({.keep = 7 * day});
  pass(1h);
  EXPECT_THAT(files(), ElementsAre(file));
}

TEST_F(RetentionTest, AfterAStepBackMaxSizeStillDeletesTheOldestFirst) {
  start({.max_size = 350});
  std::vector<fs::path> written;
  for (int i = 0; i < 7; ++i) {
    if (i == 2) step(-30 * day);
    if (i == 4) start({.max_size = 350});
    pass(1min);
    written.push_back(record());
    for (int j = 0; j <= i; ++j) EXPECT_EQ(exists(written[j]), j > i - 3) << i << ", " << j;
  }
}

TEST_F(RetentionTest, TheTimeForWhichTheMachineWasOffCountsOnceItsClockHasSettled) {
  start({.keep = 7 * day});
  const fs::path file = record();
  reboot(1h);
  step(30 * day);  // A wrong hardware clock, which NTP corrects.
  start({.keep = 7 * day}).prune();
  step(-30 * day);
  pass(1h);
  EXPECT_THAT(files(), ElementsAre(file));

  reboot(7 * day);
  start({.keep = 7 * day});
  pass(10min);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(RetentionTest, WhatIsRecordedJustAfterALongPowerCutIsNew) {
  for (const Duration clock_error : {Duration::zero(), -1000 * day}) {
    start({.keep = 7 * day});
    pass(1h);
    record();
    reboot(8 * day);
    step(clock_error);
    start({.keep = 7 * day});
    const fs::path after = record();
    step(-clock_error);
    pass(11min);
    EXPECT_THAT(files(), ElementsAre(after));
    pass(7 * day + 1min);
    EXPECT_TRUE(wait_until([&] { return pass(1h), !exists(after); }));
  }
}

TEST_F(RetentionTest, AFolderThatMovesToAnotherMachineKeepsItsAge) {
  start({.keep = 7 * day});
  const fs::path file = record();
  archive.reset();
  clocks = {"another machine", 300 * day, clocks.wall + day};
  start({.keep = 7 * day}).prune();
  EXPECT_THAT(files(), ElementsAre(file));
  pass(6 * day + 1min);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(RetentionTest, FilesOfARenamedOutputKeepTheirLimitAndUnknownOnesStay) {
  start({.keep = day}, "old_");
  const fs::path expired = record();
  pass(12h);
  const fs::path recent = record();
  const fs::path unknown = folder.write("other_20200101T000000.000Z.mp4", "precious");
  fs::last_write_time(unknown, fs::file_time_type::clock::now() - 1000 * day);

  testing::internal::CaptureStderr();
  start({.keep = 1h}, "new_");
  pass(13h);
  const auto goes = [&](const fs::path& file) {
    return wait_until([&] { return archive->prune(), !exists(file); });
  };
  EXPECT_TRUE(goes(expired));
  EXPECT_THAT(files(), ElementsAre(recent, unknown));
  pass(12h);
  EXPECT_TRUE(goes(recent));
  EXPECT_THAT(std::vector(fs::directory_iterator(folder / ""), {}), ElementsAre(unknown));
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(log,
              HasSubstr("other_*.mp4: no output writes these files and their limit is unknown"));
  EXPECT_THAT(log, Not(HasSubstr("old_")));
}

TEST_F(RetentionTest, ALimitThatIsTakenAwayIsForgotten) {
  start({.keep = day});
  record();
  start({}).prune();
  const output::RetentionLog log(output::NamePattern{"a_", ".mp4"}.log_in(folder / ""));
  EXPECT_EQ(log.limits(), output::Retention{});
}

TEST_F(RetentionTest, ADamagedLogIsWrittenAnew) {
  const fs::path log = output::NamePattern{"a_", ".mp4"}.log_in(folder / "");
  folder.write(log, R"({"version": 1, "keep_ns": "x)");
  start({.keep = day});
  record();
  EXPECT_EQ(output::RetentionLog(log).limits(), output::Retention{.keep = day});
}

TEST_F(RetentionTest, ItWarnsWhenMaxSizeCutsKeepShortAndReportsWhatIsOnDisk) {
  start({.keep = 7 * day, .max_size = 250});
  EXPECT_FALSE(archive->usage());
  record();
  pass(3h);
  const auto second = clocks.wall;
  record();
  pass(3h);
  testing::internal::CaptureStderr();
  record();
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("a_*.mp4 after 6 h, although `keep` asks for 7 days"));
  EXPECT_EQ(archive->usage()->bytes, 200);
  EXPECT_EQ(archive->usage()->oldest, second);
}

TEST_F(RetentionTest, FilesThatSomeoneElseRemovesNoLongerCount) {
  start({.max_size = 1000});
  const fs::path first = record();
  pass(1min);
  fs::remove(record());
  EXPECT_TRUE(wait_until([&] { return archive->prune() == 900; }));
  EXPECT_TRUE(exists(first));
}

TEST_F(RetentionTest, OutputsInOneFolderShareItsScans) {
  const auto mine = output::ArchiveFolder::shared(folder / "");
  const auto theirs = output::ArchiveFolder::shared(folder / "x" / "..");
  EXPECT_EQ(mine, theirs);
  EXPECT_NE(mine, output::ArchiveFolder::shared(folder / "x"));
}

}  // namespace
}  // namespace cutwater::test
