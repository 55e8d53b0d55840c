#include "ingest/decode/stream_clock.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// An output could not tell apart the times of frames that are closer than this.
constexpr Duration shortest_step = 100us;
/// How far a live source's clock may run ahead of ours from one frame to the next.
constexpr Duration network_slack = 1s;
/// In a discontinuous recording, a shorter gap is a pause, as in one that was made on motion.
constexpr Duration longest_pause = 10min;
/// Keeps stream time far from overflowing.
constexpr Duration longest_recording = std::chrono::years(20);

Ratio to_ratio(double rate) {
  const int hundredths = std::max(1, static_cast<int>(std::lround(rate * 100)));
  const int divisor = std::gcd(hundredths, 100);
  return {hundredths / divisor, 100 / divisor};
}

Duration interval_of(Ratio rate) { return std::max(from_seconds(1 / rate.value()), shortest_step); }

}  // namespace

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
    measured_ = to_ratio(mean < 2 ? mean : std::round(mean));
  }
  steps_.clear();
}

Timing StreamClock::place(const SourceTime& stamp) {
  meter_.declare(stamp.declared_rate);
  if (last_) time_ += step_to(stamp);
  const Timing timing{.time = time_,
                      .frame_rate = meter_.rate(),
                      .arrived = stamp.arrived,
                      .wall = WallClock::now() -
                              std::chrono::round<WallClock::duration>(Clock::now() - stamp.arrived),
                      .after_reconnect = interrupted_ && last_};
  interrupted_ = false;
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
  const Duration longest_step = live             ? std::max(waited, interval) + network_slack
                                : discontinuous_ ? longest_pause
                                                 : longest_recording - time_;
  const bool credible = step >= shortest_step && step <= longest_step;
  if (live) meter_.observe(credible ? step : std::max(waited, shortest_step));
  if (credible) return step;
  return live && waited > 2 * interval ? waited : interval;
}

bool RateLimit::admit(Timing& timing) {
  if (!max_fps_) return true;
  const Duration interval = from_seconds(1 / *max_fps_);
  // The frame nearest to the due time is kept, even if it is a little early.
  const Duration early = std::min(interval, interval_of(timing.frame_rate)) * 2 / 5;
  if (timing.time + early < due_) return false;
  due_ = std::max(due_, timing.time - interval / 2) + interval;
  if (timing.frame_rate.value() > *max_fps_) timing.frame_rate = to_ratio(*max_fps_);
  return true;
}

}  // namespace cutwater::ingest
