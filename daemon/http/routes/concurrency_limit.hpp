#pragma once

#include <memory>
#include <semaphore>

namespace cutwater::daemon {

/// Bounds how many requests of one kind are in progress. Any thread may call it.
class ConcurrencyLimit {
 public:
  /// It is given back with its last copy, which must not outlive the limit.
  using Permit = std::shared_ptr<void>;

  explicit ConcurrencyLimit(int count) : free_(count) {}

  /// Null if all are taken.
  Permit try_acquire() {
    if (!free_.try_acquire()) return nullptr;
    return {&free_, [](std::counting_semaphore<>* free) { free->release(); }};
  }

 private:
  std::counting_semaphore<> free_;
};

}  // namespace cutwater::daemon
