#include "ingest/live/stall_detector.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_timeout = 3s;
/// For video from a source whose pace is not known yet.
constexpr Duration unknown_pace_timeout = 10s;
constexpr int frames_to_know_rate = 3;
/// A file is slow only while its disk or this machine is, and reopening it would start it again.
constexpr Duration shortest_file_timeout = 30s;
constexpr Duration shortest_answer_timeout = 1500ms;
constexpr Duration short_outage = 30s;
/// After such an outage, the source may have changed, and what was learned of it is dropped.
constexpr Duration long_outage = 5min;
constexpr Duration longest_burst = 20s;

/// Whole seconds, so that the log sees the same message again and can hold it back.
Duration rounded_up(Duration duration) { return std::chrono::ceil<std::chrono::seconds>(duration); }

}  // namespace

StallDetector::StallDetector(const SourceSettings& settings)
    : fixed_(settings.stall_timeout), is_rtsp_(settings.address.kind == Address::Kind::rtsp) {
  if (settings.address.kind == Address::Kind::file) {
    fixed_ = std::max(fixed_.value_or(Duration{}), shortest_file_timeout);
  }
}

void StallDetector::begin(Clock::time_point now) {
  began_ = last_life_ = now;
  answered_ = false;
  frames_ = 0;
  burst_ = {};
  if (now - last_frame_ > long_outage) answer_time_ = first_frame_time_ = std::nullopt;
}

void StallDetector::note_life(Clock::time_point time) {
  if (!answered_) answer_time_ = time - began_;
  answered_ = true;
  last_life_ = time;
}

void StallDetector::note_frame(Clock::time_point now, std::optional<Duration> timestamp) {
  if (frames_ == 0) {
    first_frame_time_ = now - last_life_;
    first_frame_ = now;
    first_timestamp_ = timestamp;
    unanswered_attempts_ = empty_attempts_ = 0;
  } else {
    note_gap(now - last_frame_, now);
  }
  // A source that sends seconds of video at once may then be silent for as long.
  const bool opening = now - first_frame_ < 1s && timestamp && first_timestamp_;
  burst_ = opening ? std::clamp(*timestamp - *first_timestamp_, {}, longest_burst) : Duration{};
  frames_ = std::min(frames_ + 1, frames_to_know_rate);
  if (frames_ == frames_to_know_rate) short_attempts_ = 0;
  last_frame_ = now;
  note_life(now);
}

/// The longest gap between frames is kept for as long as similar gaps recur.
void StallDetector::note_gap(Duration gap, Clock::time_point now) {
  const bool similar = gap >= longest_gap_ / 2;
  if (!similar && now - longest_gap_end_ <= 2 * longest_gap_) return;
  longest_gap_ = similar ? std::max(gap, (gap + longest_gap_) / 2) : gap;
  longest_gap_end_ = now;
}

SourceSilent StallDetector::give_up() {
  const double seconds = to_seconds(timeout());
  if (!answered_) {
    ++unanswered_attempts_;
    return SourceSilent("the source does not answer");
  }
  if (frames_ == 0) ++empty_attempts_;
  if (frames_ > 0 && frames_ < frames_to_know_rate) ++short_attempts_;
  return SourceSilent(fmt::format("{} for {:g} s (stall_timeout)",
                                  frames_ > 0 ? "the video has stalled" : "no video has come",
                                  seconds));
}

Duration StallDetector::stall_timeout() const {
  return fixed_.value_or(rounded_up(std::max({usual_timeout, 2 * longest_gap_, burst_ * 3 / 2})));
}

Duration StallDetector::timeout() const {
  if (!answered_) return answer_timeout();
  if (fixed_ || frames_ == frames_to_know_rate) return stall_timeout();
  if (frames_ == 0) return first_frame_timeout();
  return std::max(stall_timeout(), unknown_pace_timeout * (1 << std::min(short_attempts_, 3)));
}

Duration StallDetector::answer_timeout() const {
  // The long waits take turns with short ones, so that a camera that was only off is found soon.
  if (!answer_time_) return fixed_.value_or(usual_timeout * (1 << unanswered_attempts_ % 4));
  const Duration ample = 4 * *answer_time_;
  const Duration timeout = fixed_.value_or(std::max(usual_timeout, ample));
  // A camera that restarts may never answer the connections that it accepted meanwhile.
  if (!is_rtsp_ || began_ - last_frame_ > short_outage) return timeout;
  return std::min(timeout, std::max(shortest_answer_timeout, ample));
}

Duration StallDetector::first_frame_timeout() const {
  const Duration first = first_frame_time_
                             ? std::max(stall_timeout(), rounded_up(2 * *first_frame_time_))
                             : unknown_pace_timeout;
  // Each wait is tried twice, because attempts may alternate between TCP and UDP.
  return first * (1 << std::min(empty_attempts_ / 2, 2));
}

}  // namespace cutwater::ingest
