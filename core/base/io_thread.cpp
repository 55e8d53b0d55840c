#include "core/base/io_thread.hpp"

#include <condition_variable>
#include <mutex>

namespace cutwater {

struct IoThread::Ending {
  std::mutex mutex;
  std::condition_variable changed;
  bool ended = false;
};

IoThread::IoThread(std::function<void()> work)
    : ending_(std::make_shared<Ending>()), thread_([ending = ending_, work = std::move(work)] {
        work();
        const std::lock_guard lock(ending->mutex);
        ending->ended = true;
        ending->changed.notify_one();
      }) {}

void IoThread::wait_until(Clock::time_point deadline) {
  if (!thread_.joinable()) return;
  std::unique_lock lock(ending_->mutex);
  if (ending_->changed.wait_until(lock, deadline, [&] { return ending_->ended; })) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

}  // namespace cutwater
