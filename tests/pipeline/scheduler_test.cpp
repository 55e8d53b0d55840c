#include "pipeline/scheduler.hpp"

#include <atomic>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/setting.hpp"
#include "pipeline/workers.hpp"

namespace cutwater {
namespace {

using testing::ElementsAre;
using namespace std::chrono_literals;

struct RecordingSink final : ResultSink {
  Wanted wanted() const override { return {}; }
  void on_result(const Result& result) override { numbers.push_back(result.timing.time.count()); }
  void on_dropped(DropReason reason) override {
    const std::lock_guard lock(mutex);
    drops.push_back(reason);
  }
  void on_error(std::string_view message) override { error = message; }
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  std::vector<long> numbers;
  std::mutex mutex;
  std::vector<DropReason> drops;
  std::string error;
};

Frame numbered(long number, Size size = {2, 2}) {
  Frame frame{.timing = {.time = Duration(number)}};
  frame.picture.y.width = size.width;
  frame.picture.y.height = size.height;
  return frame;
}

class SchedulerTest : public testing::Test {
 protected:
  std::unique_ptr<Channel> open(RecordingSink& ledger, WhenFull when_full = WhenFull::drop_oldest) {
    return scheduler.open(std::make_unique<ChannelState>(), {}, when_full, ledger);
  }

  void finish(Scheduler::Job job) {
    const Result result{.timing = job.frame.timing};
    scheduler.finish(std::move(job), result);
  }

  /// Returns how many frames the batch had.
  std::size_t finish_batch(Scheduler::Limit limit = {.frames = 8, .pixels = 1000}) {
    std::vector<Scheduler::Job> jobs = scheduler.take(limit);
    for (Scheduler::Job& job : jobs) finish(std::move(job));
    return jobs.size();
  }

  Scheduler scheduler;
  RecordingSink a, b, c;
};

TEST_F(SchedulerTest, ABatchHasOneFrameOfEachReadyCamera) {
  const auto first = open(a);
  const auto second = open(b);
  first->submit(numbered(1));
  first->submit(numbered(2));
  second->submit(numbered(7));
  EXPECT_EQ(finish_batch(), 2);
  EXPECT_THAT(a.numbers, ElementsAre(1));
  EXPECT_THAT(b.numbers, ElementsAre(7));
  EXPECT_EQ(first->waiting(), 1);
}

TEST_F(SchedulerTest, ABatchStopsAtItsPixelsButTakesOneFrameOfAnySize) {
  const auto channels = std::array{open(a), open(b), open(c)};
  channels[0]->submit(numbered(1, {100, 100}));
  channels[1]->submit(numbered(2, {20, 20}));
  channels[2]->submit(numbered(3, {20, 20}));
  EXPECT_EQ(finish_batch(), 1);
  EXPECT_EQ(finish_batch(), 2);
}

TEST_F(SchedulerTest, AFrameThatMayWaitForThePersonDetectorSharesNoBatch) {
  const Stages redaction = read_stages(Setting::parse("[graphcut, redact]", "test").items());
  const auto channels = std::array{open(a), open(b, WhenFull::wait), open(c), open(c)};
  for (const auto& channel : channels) {
    channel->set_stages(redaction);
    channel->submit(numbered(1));
  }
  EXPECT_EQ(finish_batch(), 1);
  EXPECT_EQ(finish_batch(), 1);
  EXPECT_THAT(b.numbers, ElementsAre(1));
  EXPECT_EQ(finish_batch(), 2) << "live cameras never wait";
}

TEST_F(SchedulerTest, TheNextFrameWaitsForTheTurnAndItsResultForTheLast) {
  const auto channel = open(a);
  channel->submit(numbered(1));
  channel->submit(numbered(2));
  Scheduler::Job first = std::move(scheduler.take({}).at(0));
  EXPECT_TRUE(scheduler.take({}).empty());

  scheduler.pass_turn(first);
  std::jthread overtaker(
      [this, second = scheduler.take({}).at(0)]() mutable { finish(std::move(second)); });
  std::this_thread::sleep_for(20ms);
  finish(std::move(first));
  channel->flush();
  EXPECT_THAT(a.numbers, ElementsAre(1, 2));
}

TEST_F(SchedulerTest, AFailedFrameIsDroppedWithItsReasonAndTheNextGoesOn) {
  const auto channel = open(a);
  channel->submit(numbered(1));
  channel->submit(numbered(2));
  scheduler.fail(scheduler.take({}).at(0), "out of memory");
  finish_batch();
  EXPECT_EQ(a.error, "out of memory");
  EXPECT_THAT(a.drops, ElementsAre(DropReason::error));
  EXPECT_THAT(a.numbers, ElementsAre(2));
}

TEST_F(SchedulerTest, ClosingAChannelCountsTheFramesThatNeverStarted) {
  open(a)->submit(numbered(1));
  EXPECT_THAT(a.drops, ElementsAre(DropReason::shutdown));
  EXPECT_EQ(finish_batch(), 0);
}

TEST_F(SchedulerTest, AWorkerLearnsThatALongJobsChannelIsClosing) {
  auto channel = open(a);
  channel->submit(numbered(1));
  Scheduler::Job job = scheduler.take({}).at(0);
  EXPECT_FALSE(job.abandoned());
  std::jthread closer([&] { channel.reset(); });
  while (!job.abandoned()) std::this_thread::yield();
  scheduler.drop(std::move(job));
  closer.join();
  EXPECT_THAT(a.drops, ElementsAre(DropReason::shutdown));
}

TEST_F(SchedulerTest, UnderLoadEveryFrameIsDeliveredInOrderOrCounted) {
  Workers workers(scheduler);
  for (int i = 0; i < 3; ++i) {
    workers.start("worker", [this] {
      std::vector<Scheduler::Job> jobs = scheduler.take({.frames = 8, .pixels = 1000});
      for (Scheduler::Job& job : jobs) scheduler.pass_turn(job);
      for (Scheduler::Job& job : jobs) finish(std::move(job));
      return false;
    });
  }
  constexpr long frames = 2000;
  const auto feed = [this](RecordingSink& ledger, WhenFull when_full) {
    const auto channel = open(ledger, when_full);
    for (long i = 0; i < frames; ++i) channel->submit(numbered(i));
    channel->flush();
  };
  {
    const std::jthread file(feed, std::ref(a), WhenFull::wait);
    const std::jthread camera(feed, std::ref(b), WhenFull::drop_oldest);
  }
  EXPECT_EQ(a.numbers.size(), frames);
  EXPECT_EQ(b.numbers.size() + b.drops.size(), frames);
  EXPECT_TRUE(std::ranges::is_sorted(a.numbers));
  EXPECT_TRUE(std::ranges::is_sorted(b.numbers));
}

TEST_F(SchedulerTest, ChannelsComeChangeAndGoWhileWorkersRun) {
  Workers workers(scheduler);
  for (int i = 0; i < 2; ++i) workers.start("worker", [this] { return finish_batch() > 0; });
  const auto come_and_go = [this] {
    for (std::size_t visit = 0; visit < 300; ++visit) {
      RecordingSink ledger;
      auto channel = open(ledger);
      const std::size_t frames = visit % 20;
      for (std::size_t i = 0; i < frames; ++i) {
        channel->submit(numbered(static_cast<long>(i)));
        if (channel->waiting() % 3 == 0) channel->set_stages({});
      }
      channel.reset();
      ASSERT_EQ(ledger.numbers.size() + ledger.drops.size(), frames);
    }
  };
  const std::jthread first(come_and_go);
  const std::jthread second(come_and_go);
}

TEST_F(SchedulerTest, AStuckWorkerShowsAsBusy) {
  std::atomic<bool> stuck = false;
  Workers workers(scheduler);
  workers.start("worker", [&] {
    stuck = true;
    stuck.notify_all();
    stuck.wait(true);
    return finish_batch() > 0;
  });
  EXPECT_EQ(workers.busy_for(), 0s);

  const auto channel = open(a);
  channel->submit(numbered(1));
  stuck.wait(false);
  std::this_thread::sleep_for(5ms);
  EXPECT_GE(workers.busy_for(), 5ms);
  do {
    stuck = false;
    stuck.notify_all();
    std::this_thread::yield();
  } while (workers.busy_for() > 0s);
}

}  // namespace
}  // namespace cutwater
