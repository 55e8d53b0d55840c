#include "stages/privacy/cover.hpp"

#include <cmath>
#include <vector>

namespace cutwater {

void Cover::take_state_from(const Cover& old) {
  if (hold_ == Duration::zero()) return;
  countdown_ = old.countdown_;
  counted_in_ = old.counted_in_;
  last_time_ = old.last_time_;
  complete_from_ = std::min(old.complete_from_, last_time_ + hold_);
}

void Cover::start(const Frame& frame, StepContext& context) {
  const Size size = frame.picture.size();
  // The small allowance keeps 0.07 of 100 lines at 7.
  radius_ = static_cast<int>(std::ceil(grow_ * size.height - 1e-9));
  const int middle = radius_ + band_rows;
  std::vector<int> half_widths(2 * middle + 1, -1);
  for (int y = -radius_; y <= radius_; ++y)
    half_widths[middle + y] = static_cast<int>(std::sqrt(radius_ * radius_ - y * y));
  half_widths_ = context.upload(half_widths);

  if (hold_ > Duration::zero() && frame.viewport() != counted_in_) {
    // A step that starts in mid-stream, as after a reload, has missed the last masks. A second is
    // enough to bridge a gap in them.
    const Duration time = frame.timing.time, longest_gap = std::chrono::seconds(1);
    if (countdown_.data != nullptr) {
      complete_from_ = time + hold_;
    } else if (time > longest_gap) {
      complete_from_ = time + std::min(hold_, longest_gap);
    }
    countdown_ = context.new_state<std::uint8_t>(size);
    counted_in_ = frame.viewport();
  }
  viewport_ = frame.viewport();
}

int Cover::advance(Duration time) {
  // Rounded up, so that a pixel is never held for less than `hold`.
  const Duration tick = (hold_ - Duration(1)) / HoldAndPack::hold_ticks + Duration(1);
  const std::int64_t elapsed = time / tick - last_time_ / tick;
  last_time_ = time;
  return static_cast<int>(std::clamp<std::int64_t>(elapsed, 0, 255));
}

}  // namespace cutwater
