#pragma once

#include <optional>
#include <utility>

#include "core/picture/frame.hpp"

namespace cutwater::daemon {

/// Joins a camera's successive sources into one stream. Each counts its time from 0, whereas stages
/// and outputs must see a reconnect. For one thread at a time.
class TimeRebaser {
 public:
  void on_new_source() { pending_ = true; }

  void place(Timing& timing) {
    if (std::exchange(pending_, false) && last_) {
      offset_ = last_->time + (timing.arrived - last_->arrived) - timing.time;
      timing.after_reconnect = true;
    }
    timing.time += offset_;
    last_ = timing;
  }

 private:
  std::optional<Timing> last_;
  Duration offset_{};
  bool pending_ = false;
};

}  // namespace cutwater::daemon
