#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <thread>

#include "pipeline/scheduler.hpp"

namespace cutwater {

/// A processor's threads, timed so that a stuck one can be detected. Destroying it joins them.
class Workers {
 public:
  /// Does one bounded piece of work, and returns whether it has unfinished work left.
  using Work = std::function<bool()>;

  explicit Workers(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// Starts a thread that calls `work` whenever a frame is ready. Not while others call `busy_for`.
  void start(const char* name, Work work);

  /// See Processor::busy_for. Any thread may call it.
  Duration busy_for() const;

 private:
  struct Worker {
    std::atomic<Clock::time_point> busy_since{Clock::time_point::max()};
    std::jthread thread;
  };

  Scheduler& scheduler_;
  std::deque<Worker> workers_;
};

}  // namespace cutwater
