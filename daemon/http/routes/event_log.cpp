#include "daemon/http/routes/event_log.hpp"

#include <algorithm>

namespace cutwater::daemon {

// Numbers start from the clock, so that a reader's position still means something after a restart.
EventLog::EventLog()
    : latest_(WallClock::now().time_since_epoch() / std::chrono::microseconds(1)) {}

void EventLog::add(const output::Event& event) {
  std::string json = output::to_json(event);
  const std::lock_guard lock(mutex_);
  if (entries_.size() == capacity) entries_.pop_front();
  entries_.push_back({++latest_, event.camera, std::move(json)});
  added_.notify();
}

std::uint64_t EventLog::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

std::vector<EventLog::LoggedEvent> EventLog::after(std::uint64_t number) const {
  const std::lock_guard lock(mutex_);
  return {std::ranges::upper_bound(entries_, number, {}, &LoggedEvent::number), entries_.end()};
}

}  // namespace cutwater::daemon
