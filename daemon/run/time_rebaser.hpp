#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "core/picture/frame.hpp"
#include "media/packet.hpp"

namespace cutwater::daemon {

/// Joins a camera's successive sources into one stream. Each counts its time from 0, whereas stages
/// and outputs must see a reconnect. Any thread may call it.
class TimeRebaser {
 public:
  void on_new_source() {
    const std::lock_guard lock(mutex_);
    offset_is_stale_ = reconnected_ = last_.has_value();
  }

  void place(Timing& timing) {
    const std::lock_guard lock(mutex_);
    timing.time += offset_for(timing.time, timing.arrived);
    if (std::exchange(reconnected_, false)) timing.after_reconnect = true;
  }

  /// Packets get the same offset as frames, which keeps the sound with the picture.
  void place(Packet& packet) {
    const std::lock_guard lock(mutex_);
    const Duration offset = offset_for(packet.dts, packet.arrived);
    packet.pts += offset;
    packet.dts += offset;
  }

 private:
  struct Moment {
    Duration time;
    Clock::time_point arrived;
  };

  Duration offset_for(Duration time, Clock::time_point arrived) {
    if (std::exchange(offset_is_stale_, false)) {
      offset_ = last_->time + (arrived - last_->arrived) - time;
    }
    if (!last_ || time + offset_ > last_->time) last_ = {time + offset_, arrived};
    return offset_;
  }

  std::mutex mutex_;
  std::optional<Moment> last_;
  Duration offset_{};
  bool offset_is_stale_ = false;
  bool reconnected_ = false;
};

}  // namespace cutwater::daemon
