#include "ingest/live/stall_detector.hpp"

#include <gtest/gtest.h>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// Drives a detector on a clock of its own.
class Stalls : public testing::Test {
 protected:
  Duration wait() const { return detector.deadline() - now; }

  void connect(Duration answer_time = 10ms) {
    detector.begin(now);
    detector.note_life(now += answer_time);
  }

  void play(int frames, Duration gap) {
    for (; frames > 0; --frames) {
      ASSERT_LT(gap, wait());
      now += gap;
      detector.note_frame(now, now.time_since_epoch());
    }
  }

  void time_out() {
    now = detector.deadline();
    detector.give_up();
  }

  Clock::time_point now{1h};
  StallDetector detector{{.address = {.kind = Address::Kind::rtsp}}};
};

TEST_F(Stalls, AFastCameraGetsThreeSecondsAlsoSoonAfterAHiccup) {
  connect();
  play(3, 40ms);
  EXPECT_EQ(wait(), 3s);
  play(1, 2500ms);
  play(150, 40ms);
  EXPECT_EQ(wait(), 3s);
  time_out();
  detector.begin(now);
  EXPECT_EQ(wait(), 1500ms);
  connect();
  EXPECT_EQ(wait(), 3s);
}

TEST_F(Stalls, ASlowCameraGetsTwiceItsGaps) {
  connect();
  play(20, 4s);
  EXPECT_EQ(wait(), 8s);
  for (const Duration pause : {4000ms, 3900ms, 3800ms, 3700ms, 4100ms}) {
    play(1, pause);
    play(100, 1ms);
  }
}

TEST_F(Stalls, WaitsGrowUntilAVerySlowCameraPlays) {
  for (const Duration expected : {3s, 6s}) {
    detector.begin(now);
    EXPECT_EQ(wait(), expected);
    time_out();
  }
  for (const Duration expected : {10s, 10s, 20s, 20s}) {
    connect(8s);
    EXPECT_EQ(wait(), expected);
    time_out();
  }
  for (const Duration expected : {10s, 20s}) {
    connect(8s);
    play(1, 25s);
    EXPECT_EQ(wait(), expected);
    time_out();
  }
  connect(8s);
  play(10, 30s);
}

TEST_F(Stalls, AWrittenTimeoutNeverChanges) {
  detector = StallDetector({.address = {.kind = Address::Kind::network}, .stall_timeout = 2s});
  for (int attempt = 0; attempt < 3; ++attempt) {
    connect();
    EXPECT_EQ(wait(), 2s);
    play(attempt * 3, 1900ms);
    EXPECT_EQ(wait(), 2s);
    time_out();
  }
}

}  // namespace
}  // namespace cutwater::ingest
