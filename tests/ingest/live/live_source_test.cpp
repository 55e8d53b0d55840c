#include <algorithm>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/ingest/watcher.hpp"
#include "tests/support/clip.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using ingest::SourceSettings;
using testing::IsEmpty;

constexpr Size size{320, 240};

void expect_all_from(const std::filesystem::path& file, const Seen& seen) {
  const auto reference = reference_frames(file, size);
  for (const Frame& frame : seen.frames) {
    ASSERT_GT(std::ranges::count(reference, bytes_of(frame.picture)), 0);
  }
}

TEST(LiveFile, PlaysEveryFrameAtItsOwnRateAndEnds) {
  const TempFolder folder;
  const auto file = write_footage(folder / "a.mp4", {.frames = 10, .b_frames = 2});
  const Clock::time_point start = Clock::now();
  const Watcher watcher(patient_settings(file));
  const Seen seen = watcher.wait_for([](const Seen& now) { return now.ended; });
  EXPECT_GE(Clock::now() - start, 360ms);
  ASSERT_EQ(seen.frames.size(), 10);
  EXPECT_EQ(seen.frames.back().timing.time, 360ms);
  expect_all_from(file, seen);
}

TEST(LiveFile, LoopsAVideoOrAStillWithoutAnOutage) {
  const TempFolder folder;
  for (const auto& file : {write_footage(folder / "a.mp4", {.frames = 5, .b_frames = 2}),
                           write_footage(folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1})}) {
    SourceSettings settings = patient_settings(file);
    settings.loop = true;
    const Seen seen = Watcher(settings).wait_for_more_frames(12);
    EXPECT_THAT(seen.downs, IsEmpty());
    EXPECT_FALSE(seen.ended);
    expect_all_from(file, seen);
  }
}

TEST(LiveNetwork, StopsWithoutWaitingForASilentServer) {
  for (const char* scheme : {"rtsp", "http", "rtmp"}) {
    const SilentListener server;
    SourceSettings settings =
        patient_settings(fmt::format("{}://127.0.0.1:{}/a/b", scheme, server.port()));
    settings.stall_timeout = 10min;
    std::optional<Watcher> watcher(std::in_place, settings);
    ASSERT_TRUE(wait_until([&] { return server.was_called(); }));
    const Clock::time_point asked = Clock::now();
    watcher.reset();
    EXPECT_LT(Clock::now() - asked, 15s) << scheme;
  }
}

}  // namespace
}  // namespace cutwater::test
