#include "ingest/rtsp/rtp/sequencer.hpp"

#include <algorithm>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace cutwater::ingest {
namespace {

constexpr std::size_t fixed_header_size = 12;
constexpr std::size_t most_held = 1024;
constexpr std::size_t most_skipped = 64;
/// A packet that is further behind is not late: the camera has restarted its numbers.
constexpr int most_late = 512;

}  // namespace

std::optional<RtpPacket> RtpPacket::parse(std::string_view bytes, Clock::time_point arrived) {
  if (bytes.size() < fixed_header_size) return std::nullopt;
  const unsigned flags = AV_RB8(bytes.data());
  const unsigned type = AV_RB8(&bytes[1]);
  const bool rtcp = type >= 192 && type <= 223;
  if (flags >> 6 != 2 || rtcp) return std::nullopt;

  std::size_t start = fixed_header_size + 4 * (flags & 0x0f);
  if (flags & 0x10) {  // An extension.
    if (bytes.size() < start + 4) return std::nullopt;
    start += 4 + 4 * AV_RB16(&bytes[start + 2]);
  }
  if (bytes.size() < start) return std::nullopt;
  std::string_view payload = bytes.substr(start);
  const std::size_t padding = flags & 0x20 ? AV_RB8(&bytes.back()) : 0;
  if (padding <= payload.size()) payload.remove_suffix(padding);
  return RtpPacket{.payload_type = static_cast<int>(type & 0x7f),
                   .marker = (type & 0x80) != 0,
                   .number = AV_RB16(&bytes[2]),
                   .timestamp = AV_RB32(&bytes[4]),
                   .ssrc = AV_RB32(&bytes[8]),
                   .payload = payload,
                   .arrived = arrived};
}

void RtpSequencer::push(const RtpPacket& packet) {
  if (packet.ssrc != ssrc_) {
    expire(Clock::time_point::max());
    ssrc_ = packet.ssrc;
    // A new sender has its own numbers. Only in the middle of a frame is that a loss.
    if (between_frames_) expected_.reset();
    if (expected_) return deliver(packet);
  }
  if (!expected_ || gap_wait_ == Duration{}) return deliver(packet);

  const int distance = distance_to(packet.number);
  if (distance < -most_late) {
    expire(Clock::time_point::max());
    deliver(packet);
  } else if (is_next(packet.number)) {
    deliver(packet);
  } else if (distance > 0) {
    hold(packet);
  }
  expire(packet.arrived);
}

void RtpSequencer::skip(std::uint16_t number) {
  skipped_.push_back(number);
  if (skipped_.size() > most_skipped) skipped_.pop_front();
}

Clock::time_point RtpSequencer::deadline() const {
  return held_.empty() ? Clock::time_point::max() : held_.front().packet.arrived + gap_wait_;
}

void RtpSequencer::expire(Clock::time_point now) {
  while (!held_.empty() &&
         (is_next(held_.front().packet.number) || now >= deadline() || held_.size() > most_held)) {
    release_first();
  }
}

int RtpSequencer::distance_to(std::uint16_t number) const {
  return static_cast<std::int16_t>(number - *expected_);
}

bool RtpSequencer::is_next(std::uint16_t number) const {
  std::uint16_t next = *expected_;
  while (next != number && std::ranges::count(skipped_, next) > 0) ++next;
  return next == number;
}

void RtpSequencer::hold(const RtpPacket& packet) {
  const auto place = std::ranges::find_if(held_, [&](const Held& held) {
    return distance_to(held.packet.number) >= distance_to(packet.number);
  });
  if (place != held_.end() && place->packet.number == packet.number) return;
  held_.insert(place, {packet, std::string(packet.payload)});
}

void RtpSequencer::release_first() {
  Held held = std::move(held_.front());
  held_.pop_front();
  held.packet.payload = held.payload;
  if (distance_to(held.packet.number) >= 0) deliver(held.packet);
}

void RtpSequencer::deliver(RtpPacket packet) {
  if (expected_) {
    // A camera that never counts, or always counts in steps of several, has lost nothing.
    const int distance = distance_to(packet.number);
    const bool own_step = distance == -1 || (same_distance_ && first_distance_ == distance);
    if (!first_distance_) first_distance_ = distance;
    same_distance_ = same_distance_ && first_distance_ == distance;
    packet.after_gap = !is_next(packet.number) && !own_step;
  }
  expected_ = packet.number + 1;
  between_frames_ = packet.marker;
  std::erase_if(skipped_, [this](std::uint16_t number) { return distance_to(number) < 0; });
  handler_(packet);
}

}  // namespace cutwater::ingest
