#include "output/fanout/branch.hpp"

#include <algorithm>
#include <utility>

namespace cutwater::output {
namespace {

/// Viewers keep the last good picture this long while the frames after it fail.
constexpr std::chrono::seconds longest_freeze{3};

bool hides_by_mask(const Stage& stage) {
  const StageProperties properties = properties_of(stage);
  return properties.hides_foreground || properties.hides_background;
}

}  // namespace

Branch::Branch(const BranchSettings& settings, Processor* processor)
    : settings_(settings),
      sees_every_frame_(std::ranges::any_of(settings.stages, hides_by_mask)),
      rate_limit_(settings.max_fps) {
  if (settings.stages.empty()) return;
  if (processor == nullptr) throw Error("an output with stages needs a processor");
  channel_ = processor->open(settings.stages, WhenFull::drop_oldest, *this);
}

void Branch::add(EncodedStream& stream) {
  const std::lock_guard lock(mutex_);
  streams_.push_back(&stream);
}

void Branch::remove(const PacketStream& stream) {
  const std::lock_guard lock(mutex_);
  std::erase(streams_, &stream);
}

bool Branch::is_empty() const {
  const std::lock_guard lock(mutex_);
  return streams_.empty();
}

bool Branch::needs_frames() const {
  if (sees_every_frame_ || tap_->has_requests()) return true;
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(
      streams_, [](const EncodedStream* stream) { return stream->sinks().any_wants_frames(); });
}

void Branch::add_wanted(Wanted& wanted) const {
  if (channel_) {
    wanted.frame = wanted.frame || needs_frames();
    return;
  }
  tap_->add_wanted(wanted);
  const std::lock_guard lock(mutex_);
  for (const EncodedStream* stream : streams_) stream->add_wanted(wanted);
}

void Branch::offer(const Result& result, const CameraState& state) {
  if (!channel_) tap_->on_result(result);
  const bool runs_stages = channel_ && result.frame && needs_frames();
  std::unique_lock lock(mutex_);
  state_ = state;
  if (!runs_stages) {
    // Without stages this is the picture. With them, it only tells that the camera is up.
    return pass_on(channel_ ? Result{.timing = result.timing} : result, !channel_);
  }
  Frame frame = *result.frame;
  if (!sees_every_frame_ && !rate_limit_.admit(frame.timing)) return;
  lock.unlock();
  channel_->submit(std::move(frame));
}

/// Needs the lock.
void Branch::pass_on(Result result, bool limit_rate) {
  if (limit_rate && !rate_limit_.admit(result.timing)) return;
  // A frame may have waited in the channel while the camera's settings changed.
  const Clock::time_point made = channel_ ? result.timing.arrived : Clock::now();
  for (EncodedStream* stream : streams_) stream->offer(result, state_, made);
}

void Branch::on_no_pictures() {
  const std::lock_guard lock(mutex_);
  for (EncodedStream* stream : streams_) stream->on_no_pictures();
}

Wanted Branch::wanted() const {
  Wanted wanted;
  tap_->add_wanted(wanted);
  const std::lock_guard lock(mutex_);
  for (const EncodedStream* stream : streams_) stream->add_wanted(wanted);
  return wanted;
}

void Branch::on_result(const Result& result) {
  tap_->on_result(result);
  const std::lock_guard lock(mutex_);
  if (std::exchange(failing_since_, std::nullopt)) {
    for (const EncodedStream* stream : streams_) {
      stream->sinks().for_each([](Sink& sink) { sink.reporter().recovered(); });
    }
  }
  pass_on(result, sees_every_frame_);
}

void Branch::on_dropped(DropReason reason) {
  if (reason != DropReason::overload) return;
  const std::lock_guard lock(mutex_);
  for (const EncodedStream* stream : streams_) stream->report_dropped();
}

void Branch::on_error(std::string_view message) {
  const Error error{std::string(message)};
  const std::lock_guard lock(mutex_);
  if (!failing_since_) failing_since_ = Clock::now();
  for (EncodedStream* stream : streams_) {
    stream->sinks().for_each([&](Sink& sink) { sink.reporter().failed(error); });
    if (Clock::now() - *failing_since_ >= longest_freeze) stream->on_no_pictures();
  }
}

}  // namespace cutwater::output
