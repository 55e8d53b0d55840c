#include "pipeline/workers.hpp"

#include <algorithm>

#include <pthread.h>

namespace cutwater {

void Workers::start(const char* name, Work work) {
  Worker& worker = workers_.emplace_back();
  worker.thread =
      std::jthread([this, &worker, work = std::move(work)](const std::stop_token& stop) {
        while (scheduler_.wait(stop)) {
          do {
            worker.busy_since = Clock::now();
          } while (work());
          worker.busy_since = Clock::time_point::max();
        }
      });
  pthread_setname_np(worker.thread.native_handle(), name);
}

Duration Workers::busy_for() const {
  const auto now = Clock::now();
  auto earliest = now;
  for (const Worker& worker : workers_) earliest = std::min(earliest, worker.busy_since.load());
  return now - earliest;
}

}  // namespace cutwater
