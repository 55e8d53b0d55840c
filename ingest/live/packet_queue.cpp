#include "ingest/live/packet_queue.hpp"

#include <utility>

namespace cutwater::ingest {

void PacketQueue::set_listener(PacketListener* listener) {
  const std::lock_guard lock(listener_mutex_);
  listener_ = listener;
}

void PacketQueue::announce_audio(std::shared_ptr<const StreamFormat> format) {
  const std::lock_guard lock(listener_mutex_);
  if (listener_) listener_->set_audio_format(std::move(format));
}

void PacketQueue::push(Packet packet) {
  const auto timestamp = packet.pts != no_time ? std::optional(packet.pts) : std::nullopt;
  if (const std::lock_guard lock(listener_mutex_); listener_) listener_->pass(packet);
  if (packet.track != Track::video) return;
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    stalls_.note_frame(Clock::now(), timestamp);
    if (needs_key_ && !packet.keyframe) {
      // Joining a stream between keyframes is no loss.
      if (started_) ++skipped_;
    } else {
      started_ = true;
      needs_key_ = false;
      bytes_ += packet.payload.size();
      packets_.push_back(std::move(packet));
      while (overfull()) skip_ahead();
    }
  }
  changed_.notify_one();
}

void PacketQueue::note_life(Clock::time_point time) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point deadline = stalls_.deadline();
  stalls_.note_life(time);
  if (stalls_.deadline() < deadline) changed_.notify_one();
}

void PacketQueue::close(std::exception_ptr error) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    error_ = std::move(error);
  }
  changed_.notify_one();
}

PacketQueue::Popped PacketQueue::pop(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto ready = [this] { return !packets_.empty() || skipped_ > 0 || closed_; };
  const Clock::time_point deadline = stalls_.deadline();
  changed_.wait_until(lock, stop, deadline,
                      [&] { return ready() || stalls_.deadline() < deadline; });
  if (!ready()) {
    if (stop.stop_requested() || Clock::now() < stalls_.deadline()) return {};
    throw stalls_.give_up();
  }
  Popped popped{.skipped = std::exchange(skipped_, 0)};
  if (!packets_.empty()) {
    popped.packet = take_front();
  } else if (popped.skipped == 0) {
    if (error_) std::rethrow_exception(error_);
    popped.ended = true;
  }
  return popped;
}

StallDetector PacketQueue::stall_detector() const {
  const std::lock_guard lock(mutex_);
  return stalls_;
}

bool PacketQueue::overfull() const {
  return packets_.size() > 1 && (packets_.size() > limits_.packets || bytes_ > limits_.bytes ||
                                 packets_.back().arrived - packets_.front().arrived > limits_.age);
}

void PacketQueue::skip_ahead() {
  do {
    take_front();
    ++skipped_;
  } while (!packets_.empty() && !packets_.front().keyframe);
  needs_key_ = packets_.empty();
}

Packet PacketQueue::take_front() {
  Packet packet = std::move(packets_.front());
  packets_.pop_front();
  bytes_ -= packet.payload.size();
  return packet;
}

}  // namespace cutwater::ingest
