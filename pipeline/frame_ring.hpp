#pragma once

#include <cstddef>
#include <deque>

#include "core/picture/frame.hpp"

namespace cutwater {

/// The frames of one camera that wait for a worker, oldest first. It holds handles, not pixels,
/// because decoders free their frames out of order. Its owner does the locking.
class FrameRing {
 public:
  static constexpr std::size_t capacity = 8;

  struct Entry {
    Frame frame;
    Clock::time_point queued;
  };

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  bool full() const { return entries_.size() >= capacity; }
  const Entry& oldest() const { return entries_.front(); }

  /// The ring must not be full.
  void push(Frame frame, Clock::time_point now) { entries_.push_back({std::move(frame), now}); }

  /// Pushes without waiting: makes room by dropping the oldest frame, and drops any that have
  /// waited too long to be shown live. Returns how many it dropped.
  int push_dropping(Frame frame, Clock::time_point now);

  Entry pop();

 private:
  std::deque<Entry> entries_;
};

}  // namespace cutwater
