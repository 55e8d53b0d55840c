#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/notifier.hpp"
#include "output/events/event.hpp"

namespace cutwater::daemon {

/// The latest events of all cameras. Each reader keeps its own position, so a slow one
/// holds up nobody. Any thread may call it.
class EventLog {
 public:
  static constexpr int capacity = 4096;

  struct LoggedEvent {
    std::uint64_t number;
    std::string camera;
    std::string json;
  };

  EventLog();

  void add(const output::Event& event);
  std::uint64_t latest() const;
  /// The events with a higher number, oldest first.
  std::vector<LoggedEvent> after(std::uint64_t number) const;
  /// `on_added` is called after each new event.
  Notifier::Subscription subscribe(Notifier::Callback on_added) const {
    return added_.subscribe(std::move(on_added));
  }

 private:
  mutable std::mutex mutex_;
  mutable Notifier added_;
  std::deque<LoggedEvent> entries_;
  std::uint64_t latest_;
};

}  // namespace cutwater::daemon
