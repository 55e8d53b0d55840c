#include "daemon/http/thread_pool.hpp"

#include <pthread.h>

namespace cutwater::daemon {

ThreadPool::ThreadPool(const char* name, int threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      while (const auto job = next_job(stop)) job();
    });
    pthread_setname_np(threads_.back().native_handle(), name);
  }
}

void ThreadPool::post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  posted_.notify_one();
}

std::function<void()> ThreadPool::next_job(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!posted_.wait(lock, stop, [&] { return !jobs_.empty(); })) return nullptr;
  auto job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

}  // namespace cutwater::daemon
