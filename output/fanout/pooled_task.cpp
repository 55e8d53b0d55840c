#include "output/fanout/pooled_task.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <pthread.h>

#include "core/base/log.hpp"

namespace cutwater::output {

class PooledTask::Pool {
 public:
  /// It lives as long as any task does.
  static std::shared_ptr<Pool> shared(Pace pace) {
    static std::mutex mutex;
    static std::array<std::weak_ptr<Pool>, 2> pools;
    std::weak_ptr<Pool>& current = pools.at(static_cast<std::size_t>(pace));
    const std::lock_guard lock(mutex);
    auto pool = current.lock();
    if (!pool) current = pool = std::make_shared<Pool>();
    return pool;
  }

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    task_ready_.notify_all();
  }

  void add(PooledTask& task) {
    const std::lock_guard lock(mutex_);
    // With no worker at all, an owner that waits for its task would hang, so this failure is
    // thrown.
    if (workers_.empty()) add_worker();
    tasks_.push_back(&task);
  }

  void remove(PooledTask& task) {
    std::unique_lock lock(mutex_);
    std::erase(tasks_, &task);
    task_done_.wait(lock, [&] { return !task.running_; });
    std::erase(ready_, &task);
  }

  void wake(PooledTask& task) {
    const std::lock_guard lock(mutex_);
    schedule(task);
  }

 private:
  /// Needs the lock. A running task is queued again when its call returns.
  void schedule(PooledTask& task) {
    if (std::exchange(task.woken_, true) || task.running_) return;
    ready_.push_back(&task);
    task_ready_.notify_one();
    if (ready_.size() > idle_workers_ && workers_.size() < max_workers_) {
      logging_failures([&] { add_worker(); });  // The workers that there are will get to the task.
    }
  }

  void add_worker() {
    workers_.emplace_back([this] { work(); });
    ++idle_workers_;
  }

  void logging_failures(const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      failures_.write(log::Level::error, fmt::format("an output's task failed: {}", error.what()));
    }
  }

  void work() {
    pthread_setname_np(pthread_self(), "output");
    std::unique_lock lock(mutex_);
    while (true) {
      task_ready_.wait(lock, [&] { return stopping_ || !ready_.empty(); });
      if (stopping_) return;
      PooledTask& task = *ready_.front();
      ready_.pop_front();
      --idle_workers_;
      task.woken_ = false;
      task.running_ = true;
      lock.unlock();
      logging_failures(task.step_);
      lock.lock();
      task.running_ = false;
      task.last_run_ = Clock::now();
      ++idle_workers_;
      if (task.woken_) ready_.push_back(&task);
      task_done_.notify_all();
    }
  }

  void wake_idle_tasks(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "output-timer");
    while (sleep_until(Clock::now() + idle_period, stop)) {
      const std::lock_guard lock(mutex_);
      const Clock::time_point recent = Clock::now() - idle_period / 2;
      for (PooledTask* task : tasks_) {
        if (task->last_run_ < recent) schedule(*task);
      }
    }
  }

  /// More than the cores, since a step may wait for NVENC, nvJPEG or x264's own threads.
  const std::size_t max_workers_ = std::max(8U, 2 * std::thread::hardware_concurrency());
  log::Throttle failures_;
  std::mutex mutex_;
  std::condition_variable task_ready_;
  std::condition_variable task_done_;
  std::vector<PooledTask*> tasks_;
  std::deque<PooledTask*> ready_;
  std::size_t idle_workers_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;
  std::jthread timer_{[this](const std::stop_token& stop) { wake_idle_tasks(stop); }};
};

PooledTask::PooledTask(std::function<void()> step, Pace pace)
    : step_(std::move(step)), pool_(Pool::shared(pace)) {
  pool_->add(*this);
}

PooledTask::~PooledTask() { pool_->remove(*this); }

void PooledTask::wake() { pool_->wake(*this); }

}  // namespace cutwater::output
