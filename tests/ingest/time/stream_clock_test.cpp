#include "ingest/time/stream_clock.hpp"

#include <random>

#include <gtest/gtest.h>

#include "core/base/backoff.hpp"
#include "core/picture/rate_limit.hpp"
#include "ingest/rtsp/rtp/receiver.hpp"
#include "ingest/time/video_timeline.hpp"
#include "tests/support/scripted_camera.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;
using Pace = StreamClock::Pace;

constexpr Ratio pal{25, 1};

SourceTime stamp(Duration timestamp, Duration arrived, std::optional<Ratio> rate = pal) {
  return {timestamp, rate, Clock::time_point(arrived)};
}

TEST(DecodeTimes, StayCloseToReorderedFramesAfterAnOutage) {
  DecodeTimes times;
  times.expect_reordering(1);
  for (const Duration start : {0s, 10s}) {
    for (const int frame : {0, 3, 1, 2, 6, 4, 5}) {
      Packet packet{.pts = start + frame * 40ms, .keyframe = frame == 0};
      times.complete(packet, 40ms);
      EXPECT_EQ(packet.pts, start + frame * 40ms);
      EXPECT_LE(packet.pts - packet.dts, 120ms);
    }
  }
}

TEST(StreamClock, KeepsTheSpacingOfAVariableRate) {
  StreamClock clock(Pace::recorded);
  for (const Duration time : {0ms, 10ms, 50ms, 30'000ms, 30'040ms}) {
    EXPECT_EQ(clock.place(stamp(5h + time, 0s)).time, time);
  }
}

TEST(StreamClock, StepsOneFrameOverAJumpOrARepeat) {
  StreamClock clock(Pace::live);
  Duration now{};
  for (const Duration timestamp : {100'000ms, 100'040ms, 0ms, 40ms, 40ms, 9'000ms, 9'040ms}) {
    EXPECT_EQ(clock.place(stamp(timestamp, now)).time, now);
    now += 40ms;
  }
}

TEST(StreamClock, CountsAnOutageByOurOwnClock) {
  StreamClock clock(Pace::live);
  clock.interrupt();
  EXPECT_FALSE(clock.place(stamp(0ms, 0s)).after_reconnect);
  clock.interrupt();
  const Timing first = clock.place(stamp(40ms, 7s));
  EXPECT_EQ(first.time, 7s);
  EXPECT_TRUE(first.after_reconnect);
  EXPECT_FALSE(clock.place(stamp(80ms, 7040ms)).after_reconnect);
}

TEST(StreamClock, MeasuresARateThatIsMissingOrWrong) {
  for (const std::optional<Ratio> declared : {std::optional<Ratio>(), std::optional(pal)}) {
    StreamClock clock(Pace::live);
    Timing timing;
    for (Duration now{}; now < 3s; now += 100ms) timing = clock.place(stamp(now, now, declared));
    EXPECT_EQ(timing.frame_rate, (Ratio{10, 1}));
  }
}

TEST(StreamClock, KeepsTheDeclaredRateThroughLostFrames) {
  StreamClock clock(Pace::live);
  for (int frame = 0; frame < 200; ++frame) {
    if (frame % 50 >= 25) continue;
    EXPECT_EQ(clock.place(stamp(frame * 40ms, frame * 40ms)).frame_rate, pal);
  }
}

TEST(StreamClock, RisesAndKeepsUpWhateverTheTimestampsDo) {
  for (int seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    StreamClock clock(Pace::live);
    Duration timestamp{};
    Duration last = -1ns;
    for (Duration now{}; now < 60s; now += 40ms) {
      const auto fault = random() % 20;
      timestamp = fault == 0 ? Duration(random() >> 3) : fault == 1 ? timestamp : timestamp + 40ms;
      SourceTime next = stamp(timestamp, now + 1ms * (random() % 30));
      if (fault == 2) next.timestamp.reset();
      if (fault == 3) clock.interrupt();
      const Duration time = clock.place(next).time;
      ASSERT_GT(time, last) << "seed " << seed;
      last = time;
    }
    EXPECT_NEAR(to_seconds(last), 60, 1) << "seed " << seed;
  }
}

TEST(StreamClock, KeepsTheSpacingOfAnyRtpClockThroughItsWraps) {
  const std::string image("\0\0\0\0\1\1\1\1\xff\xd8", 10);
  for (int seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    Packet packet;
    RtpReceiver receiver({.payload_type = 96, .encoding = "jpeg"}, true,
                         [&](Packet made) { packet = std::move(made); });
    StreamClock clock(Pace::live);
    const std::uint32_t first = random();
    // Steps of up to 100 s pass the 13 hours of a 32-bit clock more than once.
    for (std::int64_t ticks = 0; ticks < std::int64_t{1} << 33;
         ticks += 90 * (1 + random() % 100'000)) {
      const auto timestamp = static_cast<std::uint32_t>(first + ticks);
      receiver.push(
          test::OutgoingRtp{.marker = true, .timestamp = timestamp, .payload = image}.bytes());
      const Duration now = 1ms * (ticks / 90);
      const Duration time = clock.place(stamp(packet.pts, now + 1ms * (random() % 500))).time;
      ASSERT_LT(std::chrono::abs(time - now), 1us) << "seed " << seed;
    }
  }
}

TEST(RateLimit, KeepsAnEvenShare) {
  for (const double limit : {0.5, 7.0, 15.0, 20.0, 30.0, 60.0}) {
    RateLimit rate_limit(limit);
    int kept = 0;
    for (int frame = 0; frame < 600; ++frame) {
      Timing timing{.time = from_seconds(frame / 30.0) + frame % 3 * 2ms, .frame_rate = {30, 1}};
      if (!rate_limit.admit(timing)) continue;
      ++kept;
      EXPECT_EQ(timing.frame_rate.value(), std::min(limit, 30.0));
      EXPECT_TRUE(limit != 15 || frame % 2 == 0);
    }
    EXPECT_NEAR(kept, 20 * std::min(limit, 30.0), 1);
  }
}

TEST(Backoff, IsQuickAtFirstCappedAndJittered) {
  Backoff backoff;
  EXPECT_LE(backoff.after_failure(30s), 1500ms);
  EXPECT_GE(backoff.after_failure(0s), 100ms);
  EXPECT_LE(backoff.after_failure(1000h), 10s);
  EXPECT_GE(backoff.after_failure(1000h), 5s);
  EXPECT_NE(backoff.after_failure(1h), backoff.after_failure(1h));
  EXPECT_GE(backoff.after_denial(0s), 30s);
}

}  // namespace
}  // namespace cutwater::ingest
