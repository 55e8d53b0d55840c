#include "daemon/http/event_log.hpp"

#include <algorithm>

namespace cutwater::daemon {

// Numbers start from the clock, so that a reader's place still means something after a restart.
EventLog::EventLog()
    : latest_(WallClock::now().time_since_epoch() / std::chrono::microseconds(1)) {}

void EventLog::add(const output::Event& event) {
  std::string json = output::to_json(event);
  const std::lock_guard lock(mutex_);
  if (entries_.size() == capacity) entries_.pop_front();
  entries_.push_back({++latest_, event.camera, std::move(json)});
  added_.notify_all();
}

std::uint64_t EventLog::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

std::vector<EventLog::Entry> EventLog::after(std::uint64_t number, Duration timeout,
                                             const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  added_.wait_for(lock, stop, timeout, [&] { return !entries_.empty() && latest_ > number; });
  return {std::ranges::upper_bound(entries_, number, {}, &Entry::number), entries_.end()};
}

}  // namespace cutwater::daemon
