#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/time.hpp"
#include "stages/privacy/people/tiles.hpp"

namespace cutwater {

/// Runs the person detector for all cameras, on threads of its own. Any thread may call it.
///
/// A look is one search of a camera's pictures for people. The camera first queues a request,
/// and supplies the pictures only when its turn is near. So they are fresh, and few are in memory.
class LookQueue {
 public:
  enum class Priority {
    blocking,   ///< A picture is wholly covered until the answer. It may use every thread.
    follow_up,  ///< A covered place may have been left. It waits for the CPU budget.
    routine,    ///< The same, and it gives way to follow-ups for up to a minute.
  };

  /// One tile of one host picture.
  struct Task {
    Picture picture;
    DetectorTile tile;
  };

  /// The people found by each task.
  using Answer = std::vector<std::vector<Detection>>;

  struct Limits {
    int threads;
    double budget;  ///< The share of one core that looks which are not `blocking` may use.

    /// For a daemon: leaves some cores to the frames.
    static Limits live();
    /// For files: the frames wait for the answer anyway.
    static Limits offline();
  };

  struct Look;
  /// A place in the queue. Dropping it withdraws the look.
  using Request = std::shared_ptr<Look>;

  LookQueue(std::shared_ptr<const PersonDetector> detector, Limits limits);

  /// For the tasks that have yet to start.
  void set_detector(std::shared_ptr<const PersonDetector> detector);

  Request enqueue(Priority priority);
  /// Whether the pictures should be supplied now. Ask with each frame: a request that is not asked
  /// about, as when its camera is down, does not hold up those behind it.
  bool is_due(const Request& request);
  /// Needs at least one task. The future throws if the detector does.
  std::future<Answer> start(const Request& request, std::vector<Task> tasks);

 private:
  void work(const std::stop_token& stop);
  /// The first look with a task that may start now, or null. Needs the lock.
  Request next_runnable();
  void run_next_task(const Request& look, std::unique_lock<std::mutex>& lock);

  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const PersonDetector> detector_;
  std::list<std::weak_ptr<Look>> looks_;  ///< In the order of their turns; one for each camera.
  Clock::time_point budget_from_;         ///< When the budget allows the next task.
  std::vector<std::jthread> threads_;
};

}  // namespace cutwater
