#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "output/events/event.hpp"

namespace cutwater::daemon {

/// The latest events of all cameras. Readers keep their own place in it, so a slow one holds up
/// nobody. Any thread may call it.
class EventLog {
 public:
  static constexpr int capacity = 4096;

  struct Entry {
    std::uint64_t number;
    std::string camera;
    std::string json;
  };

  EventLog();

  void add(const output::Event& event);
  std::uint64_t latest() const;
  /// The entries with a higher number, oldest first. If there are none, waits for one that long.
  std::vector<Entry> after(std::uint64_t number, Duration timeout,
                           const std::stop_token& stop) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any added_;
  std::deque<Entry> entries_;
  std::uint64_t latest_;
};

}  // namespace cutwater::daemon
