#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "core/base/time.hpp"

namespace cutwater {

/// A thread that may hang in a call that nothing interrupts, such as a name lookup or a write to a
/// dead disk. Its owner waits for it only so long, so `work` must own everything that it uses.
class IoThread {
 public:
  explicit IoThread(std::function<void()> work);
  ~IoThread() { wait_until(Clock::now()); }

  /// Joins the thread, or leaves it behind if it has not ended by then.
  void wait_until(Clock::time_point deadline);

 private:
  struct Ending;

  std::shared_ptr<Ending> ending_;
  std::thread thread_;
};

}  // namespace cutwater
