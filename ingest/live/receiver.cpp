#include "ingest/live/receiver.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ingest/live/connection.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// Longer than the keyframe interval of any camera that is fit for live use.
constexpr Duration undecodable_timeout = 30s;
/// More packets than a decoder holds back to put frames in order.
constexpr int reordered_packets = 20;
constexpr Duration short_outage = 30s;
constexpr Duration shortest_answer_timeout = 1500ms;

/// A file is slow only while its disk or this machine is, and reopening it would start it again.
Duration stall_timeout_of(const SourceSettings& settings) {
  if (settings.address.kind != Address::Kind::file) return settings.stall_timeout;
  return std::max<Duration>(settings.stall_timeout, undecodable_timeout);
}

}  // namespace

Receiver::Receiver(SourceSettings settings, DecodeTarget target, SourceObserver& observer)
    : settings_(std::move(settings)),
      target_(std::move(target)),
      observer_(observer),
      rate_limit_(settings_.max_fps) {}

void Receiver::run(const std::stop_token& stop) {
  clock_.interrupt();
  announced_.reset();
  std::optional<Decoder> decoder;
  receive(stop, decoder);
  if (stop.stop_requested()) return;
  if (decoder) report(decoder->finish(), *decoder);
  if (!announced_) throw Error("no frame of it can be decoded");
}

void Receiver::receive(const std::stop_token& stop, std::optional<Decoder>& decoder) {
  const auto queue = std::make_shared<PacketQueue>(PacketQueue::Limits{});
  const std::unique_ptr<Connection> connection = connect(settings_, queue);
  const Clock::time_point connected = Clock::now();
  if (queue->await_answer(stop, answer_timeout())) answer_time_ = Clock::now() - connected;
  const Duration stall_timeout = stall_timeout_of(settings_);
  while (!stop.stop_requested()) {
    const PacketQueue::Delivery delivery = queue->pop(stop, stall_timeout);
    if (delivery.ended) return;
    drop(delivery.skipped, DropReason::overload);
    if (delivery.packet) decode(*delivery.packet, decoder);
    const Duration barren = Clock::now() - std::max(connected, last_frame_);
    if (barren > stall_timeout + undecodable_timeout) {
      throw Error(fmt::format("video comes, but none of it could be decoded for {:.0f} s",
                              to_seconds(barren)));
    }
  }
}

/// A camera that hangs or restarts may never answer the calls that it took meanwhile. Early in an
/// outage, one that is known to answer quickly is called again before `stall_timeout` is over.
Duration Receiver::answer_timeout() const {
  const Duration stall_timeout = stall_timeout_of(settings_);
  if (settings_.address.kind != Address::Kind::rtsp || !answer_time_ ||
      Clock::now() - last_frame_ > short_outage) {
    return stall_timeout;
  }
  return std::min(stall_timeout, std::max(shortest_answer_timeout, 4 * *answer_time_));
}

void Receiver::decode(const Packet& packet, std::optional<Decoder>& decoder) {
  if (!decoder || decoder->format() != packet.format) {
    if (decoder) report(decoder->finish(), *decoder);
    decoder.emplace(packet.format, target_, settings_.decoder, StreamClock::Pace::live);
  }
  if (packet.follows_loss) drop(1, DropReason::damaged);
  const Clock::time_point start = Clock::now();
  Decoder::Yield yield = decoder->decode(packet);
  const Duration took = Clock::now() - start;
  const bool decoded = !yield.frames.empty();
  report(std::move(yield), *decoder);
  if (!decoded) return note_fruitless(packet);
  fruitless_packets_ = 0;
  observer_.on_decode_time(took);
}

/// A source that changes its codec in mid-stream says so only to a new connection.
void Receiver::note_fruitless(const Packet& packet) {
  if (fruitless_packets_++ == 0) fruitless_since_ = packet.arrived;
  if (announced_ && fruitless_packets_ > reordered_packets &&
      packet.arrived - fruitless_since_ > stall_timeout_of(settings_)) {
    throw Error("video comes, but it can no longer be decoded");
  }
}

void Receiver::report(Decoder::Yield yield, const Decoder& decoder) {
  drop(yield.lost, DropReason::damaged);
  for (Decoded& decoded : yield.frames) report(std::move(decoded), decoder);
}

void Receiver::report(Decoded decoded, const Decoder& decoder) {
  last_frame_ = Clock::now();
  Timing timing = clock_.place(decoded.stamp);
  after_reconnect_ = after_reconnect_ || timing.after_reconnect;
  if (StreamInfo info = decoder.describe(decoded, timing.frame_rate); info != announced_) {
    announced_ = std::move(info);
    observer_.on_up(*announced_);
  }
  if (decoded.damage == Damage::own) return drop(1, DropReason::damaged);
  if (!rate_limit_.admit(timing)) return drop(1, DropReason::rate);
  timing.after_reconnect = std::exchange(after_reconnect_, false);
  timing.damaged = decoded.damage == Damage::inherited;
  observer_.on_received();
  observer_.on_frame({.picture = std::move(decoded.picture), .timing = timing});
}

void Receiver::drop(int frames, DropReason reason) {
  for (int frame = 0; frame < frames; ++frame) {
    observer_.on_received();
    observer_.on_dropped(reason);
  }
}

}  // namespace cutwater::ingest
