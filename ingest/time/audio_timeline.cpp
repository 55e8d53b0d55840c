#include "ingest/time/audio_timeline.hpp"

#include <algorithm>
#include <utility>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;
using std::chrono::abs;

constexpr Duration delay_window = 4s;
/// Sound runs on without a gap or an overlap until it is this far from the picture.
constexpr Duration tolerance = 30ms;
/// No source sends its sound this much before or after its picture.
constexpr Duration largest_skew = 2s;
/// A larger step in the sound's own timestamps is a jump of its clock.
constexpr Duration largest_gap = 500ms;

}  // namespace

void LeastDelay::add(Clock::time_point arrived, Duration time) {
  if (arrived - window_start_ > delay_window) {
    in_previous_window_ = std::exchange(in_window_, std::nullopt);
    window_start_ = arrived;
  }
  const Duration delay = arrived.time_since_epoch() - time;
  in_window_ = std::min(in_window_.value_or(delay), delay);
}

std::optional<Duration> LeastDelay::get() const {
  if (!in_window_) return std::nullopt;
  return std::min(*in_window_, in_previous_window_.value_or(*in_window_));
}

void AudioTimeline::interrupt() {
  video_delay_ = audio_delay_ = {};
  expected_ = offset_ = std::nullopt;
}

void AudioTimeline::note_video(const VideoTimeline& video, Clock::time_point arrived) {
  video_offset_ = video.offset();
  video_latest_ = video.latest();
  video_delay_.add(arrived, video_latest_);
}

bool AudioTimeline::place(Packet& packet) {
  const Duration own = packet.dts;
  if (own == no_time) return false;
  const bool continuous = expected_ && abs(own - *expected_) < largest_gap;
  if (!continuous) audio_delay_ = {};
  expected_ = own + packet.duration;
  audio_delay_.add(packet.arrived, *expected_);  // A packet is sent once its last sample is taken.

  if (!continuous) offset_.reset();
  const std::optional<Duration> best = best_time(packet, continuous);
  if (best && (!offset_ || abs(own + *offset_ - *best) > tolerance)) offset_ = *best - own;
  if (!offset_ || own + *offset_ < earliest_) return false;
  packet.pts = packet.dts = own + *offset_;
  earliest_ = packet.pts + std::max(packet.duration / 2, shortest_step);
  return true;
}

std::optional<Duration> AudioTimeline::best_time(const Packet& packet, bool continuous) const {
  if (!video_delay_.get()) return std::nullopt;
  const Duration by_arrival = packet.dts + *audio_delay_.get() - *video_delay_.get();
  // Around a jump, the sound and the picture are briefly on different sides of it.
  const Duration declared = packet.pts != no_time ? packet.pts + video_offset_ : no_time;
  if (declared != no_time && abs(declared - (live_ ? by_arrival : video_latest_)) < largest_skew) {
    return declared;
  }
  return live_ && (declared == no_time || continuous) ? std::optional(by_arrival) : std::nullopt;
}

}  // namespace cutwater::ingest
