#pragma once

#include <functional>
#include <memory>

#include "core/base/time.hpp"

namespace cutwater::output {

/// Work that needs no thread of its own. A pool that the whole process shares calls `step` after
/// each `wake`, and also once every `idle_period` while nothing wakes it. Calls never overlap, and
/// tasks take turns. Any thread may call it.
class PooledTask {
 public:
  static constexpr std::chrono::milliseconds idle_period{100};

  /// Slow steps have a pool of their own, so that they cannot keep the quick ones waiting.
  enum class Pace { quick, slow };

  /// What `step` throws is logged.
  explicit PooledTask(std::function<void()> step, Pace pace = Pace::quick);
  PooledTask(const PooledTask&) = delete;
  PooledTask& operator=(const PooledTask&) = delete;
  /// Waits for a call that is under way. None follows.
  ~PooledTask();

  /// Makes sure that a call starts after this moment. It never waits.
  void wake();

 private:
  class Pool;

  const std::function<void()> step_;
  const std::shared_ptr<Pool> pool_;

  // The pool's mutex guards these.
  bool woken_ = false;
  bool running_ = false;
  Clock::time_point last_run_ = Clock::now();
};

}  // namespace cutwater::output
