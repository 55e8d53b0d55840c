#include "pipeline/frame_ring.hpp"

#include <random>

#include <gtest/gtest.h>

namespace cutwater {
namespace {

using namespace std::chrono_literals;

/// Pushes and pops at random, and checks each step against what a ring promises.
class RandomRing : public testing::TestWithParam<unsigned> {
 protected:
  void push() {
    now += random() % 10 == 0 ? 1ms * (random() % 700) : 1ms * (random() % 40);
    const bool outage = random() % 7 == 0;
    pushed.push_back({now, outage});
    const Frame frame{.timing = {.time = Duration(pushed.size() - 1), .after_reconnect = outage}};
    for (int dropped = ring.push_dropping(frame, now); dropped > 0; --dropped, ++next) {
      const bool crowded = pushed.size() - next > FrameRing::capacity;
      EXPECT_TRUE(crowded || now - pushed[next].time > 500ms) << "dropped without need";
      outage_untold |= pushed[next].after_outage;
    }
    EXPECT_LE(ring.size(), FrameRing::capacity);
    EXPECT_LE(now - ring.oldest().queued, 500ms);
  }

  void pop() {
    const FrameRing::Entry entry = ring.pop();
    EXPECT_EQ(entry.frame.timing.time.count(), next);
    EXPECT_EQ(entry.queued, pushed[next].time);
    EXPECT_EQ(entry.frame.timing.after_reconnect, outage_untold || pushed[next].after_outage);
    outage_untold = false;
    ++next;
  }

  struct Pushed {
    Clock::time_point time;
    bool after_outage = false;
  };

  std::mt19937 random{GetParam()};
  FrameRing ring;
  Clock::time_point now;
  std::vector<Pushed> pushed;
  std::size_t next = 0;  ///< The first frame that has been neither popped nor dropped.
  bool outage_untold = false;
};

TEST_P(RandomRing, KeepsOrderAndNewsOfOutagesAndDropsOnlyTheStaleOrCrowdedOut) {
  const unsigned pops_in_ten = 2 * GetParam();
  for (int step = 0; step < 20'000 && !HasFailure(); ++step) {
    if (!ring.empty() && random() % 10 < pops_in_ten) {
      pop();
    } else {
      push();
    }
    ASSERT_EQ(ring.size(), pushed.size() - next);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRing, testing::Range(1U, 5U));

}  // namespace
}  // namespace cutwater
