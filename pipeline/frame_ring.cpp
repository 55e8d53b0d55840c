#include "pipeline/frame_ring.hpp"

namespace cutwater {
namespace {

constexpr std::chrono::milliseconds longest_wait{500};

}  // namespace

int FrameRing::push_dropping(Frame frame, Clock::time_point now) {
  int dropped = 0;
  while (full() || (!empty() && now - oldest().queued > longest_wait)) {
    // The stages must hear of an outage even if the first frame after it is lost.
    const bool after_reconnect = pop().frame.timing.after_reconnect;
    (empty() ? frame : entries_.front().frame).timing.after_reconnect |= after_reconnect;
    ++dropped;
  }
  push(std::move(frame), now);
  return dropped;
}

FrameRing::Entry FrameRing::pop() {
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

}  // namespace cutwater
