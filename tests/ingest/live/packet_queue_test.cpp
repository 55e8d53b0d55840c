#include "ingest/live/packet_queue.hpp"

#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Frame `number` of a stream of 25 frames a second, in which every fifth is a keyframe.
Packet numbered(int number) {
  return {.pts = Duration(number),
          .keyframe = number % 5 == 0,
          .arrived = Clock::time_point(number * 40ms)};
}

struct Drained {
  std::vector<std::int64_t> numbers;
  int skipped = 0;
};

Drained drain(PacketQueue& queue) {
  Drained drained;
  for (PacketQueue::Popped popped; !popped.ended;) {
    popped = queue.pop({});
    drained.skipped += popped.skipped;
    if (popped.packet) drained.numbers.push_back(popped.packet->pts.count());
  }
  return drained;
}

TEST(PacketQueue, JoinsAtAKeyframeAndCountsNoLoss) {
  PacketQueue queue({});
  for (int number = 3; number < 8; ++number) queue.push(numbered(number));
  queue.close();
  const Drained drained = drain(queue);
  EXPECT_THAT(drained.numbers, ElementsAre(5, 6, 7));
  EXPECT_EQ(drained.skipped, 0);
}

TEST(PacketQueue, SkipsToAKeyframeWhenItsOldestIsTooOld) {
  PacketQueue queue({.age = 100ms});
  for (int number = 0; number < 7; ++number) queue.push(numbered(number));
  queue.close();
  const Drained drained = drain(queue);
  EXPECT_THAT(drained.numbers, ElementsAre(5, 6));
  EXPECT_EQ(drained.skipped, 5);
}

TEST(PacketQueue, GivesWhatItHoldsBeforeTheError) {
  PacketQueue queue({});
  queue.push(numbered(0));
  queue.close(std::make_exception_ptr(UsageError("first")));
  queue.close(std::make_exception_ptr(Error("second")));
  EXPECT_TRUE(queue.pop({}).packet);
  EXPECT_THROW(queue.pop({}), UsageError);
}

TEST(PacketQueue, AccountsForEveryPacketAndNeverBreaksAGroup) {
  constexpr int count = 5000;
  PacketQueue queue({.age = 1h, .packets = 7}, StallDetector({.stall_timeout = 1h}));
  const std::jthread camera([&] {
    std::mt19937 random(1);
    for (int number = 0; number < count; ++number) {
      queue.push(numbered(number));
      if (random() % 9 == 0) std::this_thread::yield();
    }
    queue.close();
  });
  const Drained drained = drain(queue);
  EXPECT_EQ(std::ssize(drained.numbers) + drained.skipped, count);
  std::int64_t last = -1;
  for (const std::int64_t number : drained.numbers) {
    ASSERT_TRUE(number == last + 1 || (number > last && number % 5 == 0)) << number;
    last = number;
  }
}

}  // namespace
}  // namespace cutwater::ingest
