#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cutwater::daemon {

/// Threads for the routes' work that blocks or takes long. Each kind of work has its own pool, so
/// that none can hold up another. Any thread may call it.
class ThreadPool {
 public:
  ThreadPool(const char* name, int threads);

  /// Jobs start in order, and must not throw. The limits on connections bound the queue: each has
  /// at most one job, which returns at once if it has been closed.
  void post(std::function<void()> job);

 private:
  std::function<void()> next_job(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace cutwater::daemon
