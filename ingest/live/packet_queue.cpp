#include "ingest/live/packet_queue.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace cutwater::ingest {

void PacketQueue::push(Packet packet) {
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    answered_ = true;
    last_life_ = Clock::now();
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
  last_life_ = time;
  if (!std::exchange(answered_, true)) changed_.notify_one();
}

void PacketQueue::close(std::exception_ptr error) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    error_ = std::move(error);
  }
  changed_.notify_one();
}

bool PacketQueue::await_answer(const std::stop_token& stop, Duration timeout) {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, stop, timeout, [this] { return answered_ || closed_; }) ||
      stop.stop_requested()) {
    return answered_;
  }
  throw Error("the source does not answer");
}

PacketQueue::Delivery PacketQueue::pop(const std::stop_token& stop, Duration stall_timeout) {
  std::unique_lock lock(mutex_);
  const auto ready = [this] { return !packets_.empty() || skipped_ > 0 || closed_; };
  while (!changed_.wait_until(lock, stop, last_life_ + stall_timeout, ready)) {
    if (stop.stop_requested() || Clock::now() < last_life_ + stall_timeout) return {};
    throw Error(fmt::format("{} for {:g} s (stall_timeout)",
                            started_ ? "the video has stalled" : "no video has come",
                            to_seconds(stall_timeout)));
  }
  Delivery delivery{.skipped = std::exchange(skipped_, 0)};
  if (!packets_.empty()) {
    delivery.packet = take_front();
  } else if (delivery.skipped == 0) {
    if (error_) std::rethrow_exception(error_);
    delivery.ended = true;
  }
  return delivery;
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
