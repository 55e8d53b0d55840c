// ThreadSanitizer runs this file too.

#include "output/fanout/pooled_task.hpp"

#include <atomic>
#include <deque>
#include <latch>
#include <set>

#include <gtest/gtest.h>

#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

using output::PooledTask;

TEST(PooledTask, ManyTasksShareFewThreadsAndMissNoWake) {
  struct Counter {
    std::atomic<int> asked = 0;
    std::atomic<int> seen = 0;
    std::set<std::thread::id> threads;  // Unguarded, since a task's calls never overlap.
    std::optional<PooledTask> task;
  };
  const unsigned most_threads = std::max(8U, 2 * std::thread::hardware_concurrency());
  std::deque<Counter> counters(4 * most_threads);
  for (Counter& counter : counters) {
    counter.task.emplace([&counter] {
      counter.threads.insert(std::this_thread::get_id());
      counter.seen = counter.asked.load();
    });
  }
  for (int round = 0; round < 200; ++round) {
    for (Counter& counter : counters) {
      ++counter.asked;
      counter.task->wake();
    }
  }
  std::set<std::thread::id> threads;
  for (Counter& counter : counters) {
    EXPECT_TRUE(wait_until([&] { return counter.seen == 200; }));
    counter.task.reset();
    threads.merge(counter.threads);
  }
  EXPECT_LE(threads.size(), most_threads);
}

TEST(PooledTask, RunsUnaskedWhileAnotherIsStuck) {
  std::latch released(1);
  std::atomic<int> calls = 0;
  PooledTask stuck([&] { released.wait(); });
  const PooledTask idle([&] { ++calls; });
  stuck.wake();
  EXPECT_TRUE(wait_until([&] { return calls >= 3; }));
  released.count_down();
}

}  // namespace
}  // namespace cutwater::test
