#pragma once

#include <memory>
#include <semaphore>

namespace cutwater::daemon {

/// Bounds how many requests of one kind go on at once. Any thread may call it.
class Places {
 public:
  explicit Places(int count) : free_(count) {}

  /// Null if all are taken. The place is free again with its last copy, which must go before this.
  std::shared_ptr<void> take() {
    if (!free_.try_acquire()) return nullptr;
    return {&free_, [](std::counting_semaphore<>* free) { free->release(); }};
  }

 private:
  std::counting_semaphore<> free_;
};

}  // namespace cutwater::daemon
