#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "core/base/notifier.hpp"
#include "output/events/object_tracker.hpp"

namespace cutwater::daemon {

/// Follows one camera's objects, and keeps the latest frames' lists. Each reader keeps its own
/// position, so a slow one holds up nobody. Any thread may call it.
class ObjectFeed {
 public:
  static constexpr std::size_t kept_frames = 256;

  void on_result(const Result& result) {
    if (!result.components) return;
    const std::lock_guard lock(mutex_);
    if (frames_.size() == kept_frames) frames_.pop_front();
    frames_.push_back(tracker_.update(result.timing, *result.components));
    added_.notify();
  }

  /// The number of the latest frame, or 0.
  std::int64_t latest() const {
    const std::lock_guard lock(mutex_);
    return frames_.empty() ? 0 : frames_.back().frame;
  }

  /// The frames with a higher number, oldest first.
  std::vector<output::FrameObjects> after(std::int64_t frame) const {
    const std::lock_guard lock(mutex_);
    return {std::ranges::upper_bound(frames_, frame, {}, &output::FrameObjects::frame),
            frames_.end()};
  }

  Notifier::Subscription subscribe(Notifier::Callback on_added) {
    return added_.subscribe(std::move(on_added));
  }

 private:
  mutable std::mutex mutex_;
  output::ObjectTracker tracker_;
  std::deque<output::FrameObjects> frames_;
  Notifier added_;
};

}  // namespace cutwater::daemon
