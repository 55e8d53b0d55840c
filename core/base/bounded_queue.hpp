#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "core/base/time.hpp"

namespace cutwater {

/// A bounded queue whose senders never wait. Any thread may call it.
template <class T>
class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}

  /// Returns false if the oldest item had to go to make room. A closed queue ignores `item`.
  bool put(T item) {
    std::optional<T> oldest;  // Destroyed after the lock.
    const std::lock_guard lock(mutex_);
    if (closed_) return true;
    if (items_.size() == capacity_) oldest = pop();
    items_.push_back(std::move(item));
    changed_.notify_one();
    return !oldest;
  }

  /// The oldest item, or none after `timeout` or once the queue is finished.
  std::optional<T> take(Duration timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    return pop();
  }

  /// Removes and returns everything.
  std::deque<T> take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(items_, {});
  }

  bool full() const {
    const std::lock_guard lock(mutex_);
    return items_.size() == capacity_;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Whether the queue is closed, waiting up to `timeout` for that.
  bool closed(Duration timeout = {}) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, timeout, [&] { return closed_; });
  }

  /// Whether it is closed and empty.
  bool finished() const {
    const std::lock_guard lock(mutex_);
    return closed_ && items_.empty();
  }

 private:
  T pop() {
    T item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
  bool closed_ = false;
};

}  // namespace cutwater
