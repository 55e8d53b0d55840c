#include "ingest/time/stream_clock.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/picture/rate_limit.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// How far a live source's clock may run ahead of ours from one frame to the next.
constexpr Duration network_slack = 1s;
/// In a discontinuous recording, a shorter gap is a pause, as in one that was made on motion.
constexpr Duration longest_pause = 10min;
/// Keeps stream time far from overflowing.
constexpr Duration longest_recording = std::chrono::years(20);

Duration interval_of(Ratio rate) { return std::max(from_seconds(1 / rate.value()), shortest_step); }

}  // namespace

WallClock::time_point wall_time_of(Clock::time_point moment) {
  return WallClock::now() - std::chrono::round<WallClock::duration>(Clock::now() - moment);
}

void RateMeter::declare(std::optional<Ratio> rate) {
  if (rate == declared_) return;
  declared_ = rate;
  measured_.reset();
  steps_.clear();
}

void RateMeter::observe(Duration step) {
  steps_.push_back(step);
  const bool guessing = !declared_ && !measured_;
  const Duration span = std::reduce(steps_.begin(), steps_.end());
  if (steps_.size() < 3 || span < (guessing ? 100ms : 2000ms)) return;
  // Lost frames move only the mean, and bursts only the median. A new rate moves both.
  const auto middle = steps_.begin() + std::ssize(steps_) / 2;
  std::ranges::nth_element(steps_, middle);
  const double typical = 1 / to_seconds(*middle);
  const double mean = static_cast<double>(steps_.size()) / to_seconds(span);
  const auto differs = [this](double seen) { return std::abs(seen / rate().value() - 1) > 0.15; };
  if (guessing || (differs(typical) && differs(mean))) {
    measured_ = to_frame_rate(mean < 2 ? mean : std::round(mean));
  }
  steps_.clear();
}

Timing StreamClock::place(const SourceTime& stamp) {
  meter_.declare(stamp.declared_rate);
  if (last_) time_ += step_to(stamp);
  return finish(stamp);
}

Timing StreamClock::follow(const SourceTime& stamp) {
  if (!stamp.timestamp) return place(stamp);
  meter_.declare(stamp.declared_rate);
  const Duration time = std::max(*stamp.timestamp, last_ ? time_ + shortest_step : Duration{});
  if (last_ && !interrupted_) meter_.observe(time - time_);
  time_ = time;
  return finish(stamp);
}

void StreamClock::pass_over(Clock::time_point arrived) {
  if (last_) last_->arrived = arrived;
  frames_in_step_ = std::min(frames_in_step_ + 1, 100);
}

Timing StreamClock::finish(const SourceTime& stamp) {
  const Timing timing{.time = time_,
                      .frame_rate = meter_.rate(),
                      .arrived = stamp.arrived,
                      .wall = wall_time_of(stamp.arrived),
                      .after_reconnect = interrupted_ && last_};
  interrupted_ = false;
  frames_in_step_ = 1;
  last_ = stamp;
  return timing;
}

Duration StreamClock::step_to(const SourceTime& stamp) {
  const Duration interval = interval_of(meter_.rate());
  const Duration waited = stamp.arrived - last_->arrived;
  if (interrupted_) return std::max(waited, interval);

  const bool live = pace_ == Pace::live;
  const Duration step =
      stamp.timestamp && last_->timestamp ? *stamp.timestamp - *last_->timestamp : Duration{};
  const Duration longest_step = live ? std::max(waited, interval) * frames_in_step_ + network_slack
                                : discontinuous_ ? longest_pause
                                                 : longest_recording - time_;
  const bool credible = step >= shortest_step && step <= longest_step;
  if (live) meter_.observe(credible ? step / frames_in_step_ : std::max(waited, shortest_step));
  if (credible) return step;
  return live && waited > 2 * interval ? waited : interval;
}

}  // namespace cutwater::ingest
