#include "ingest/live/receiver.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// More packets than a decoder holds back to put frames in order.
constexpr int most_reordered_packets = 20;
constexpr Duration longest_keyframe_timeout = 16min;

}  // namespace

SourceReceiver::SourceReceiver(SourceSettings settings, DecodeTarget target,
                               SourceObserver& observer)
    : settings_(std::move(settings)),
      target_(std::move(target)),
      observer_(observer),
      stall_detector_(settings_),
      rate_limit_(settings_.max_fps),
      keyframe_timeout_(settings_.stall_timeout ? *settings_.stall_timeout + 30s : 1min) {}

void SourceReceiver::run(const std::stop_token& stop) {
  clock_.interrupt();
  announced_.reset();
  health_ = {};
  stall_detector_.begin(Clock::now());
  const auto queue = std::make_shared<PacketQueue>(PacketQueue::Limits{}, stall_detector_);
  std::optional<Decoder> decoder;
  try {
    const auto connection = connect(settings_, queue, transport_history_);
    receive(*queue, stop, decoder);
  } catch (const std::exception&) {
    stall_detector_ = queue->stall_detector();
    throw;
  }
  if (stop.stop_requested()) return;
  if (decoder) report(decoder->finish(), *decoder);
  if (!announced_) throw Error("no frame of it can be decoded");
}

void SourceReceiver::receive(PacketQueue& queue, const std::stop_token& stop,
                             std::optional<Decoder>& decoder) {
  while (!stop.stop_requested()) {
    const PacketQueue::Popped popped = queue.pop(stop);
    if (popped.ended) return;
    drop(popped.skipped, DropReason::overload);
    if (popped.packet) decode(*popped.packet, decoder);
    check_health(queue.stall_detector().stall_timeout());
  }
}

void SourceReceiver::decode(const Packet& packet, std::optional<Decoder>& decoder) {
  if (!decoder || decoder->format() != packet.format) {
    if (decoder) report(decoder->finish(), *decoder);
    decoder.emplace(packet.format, target_, settings_.decoder, StreamClock::Pace::live);
  }
  if (packet.follows_loss) drop(1, DropReason::damaged);
  const Clock::time_point start = Clock::now();
  if (health_.failed_packets++ == 0) health_.failing_since = start;  // Until a frame comes of it.
  DecodeResult result = decoder->decode(packet);
  const Duration took = Clock::now() - start;
  const bool decoded = !result.frames.empty();
  report(std::move(result), *decoder);
  if (decoded) observer_.on_decode_time(took);
}

/// Gives up a connection that brings video, but none that can be used. A new one starts with a
/// keyframe on most cameras, and is the only way to learn of a new codec.
void SourceReceiver::check_health(Duration stall_timeout) {
  const Clock::time_point now = Clock::now();
  // A decoder that has joined an intra-refresh stream gives nothing for a while, but sees no
  // damage.
  if (health_.failed_packets > most_reordered_packets && (announced_ || health_.saw_damage) &&
      now - health_.failing_since > stall_timeout) {
    throw Error(announced_ ? "video comes, but it can no longer be decoded"
                           : "video comes, but every frame is damaged");
  }
  if (now - health_.waiting_since <= std::max(keyframe_timeout_, 2 * stall_timeout)) return;
  const Duration waited = keyframe_timeout_;
  if (!settings_.stall_timeout) keyframe_timeout_ = std::min(2 * waited, longest_keyframe_timeout);
  throw Error(
      fmt::format("video comes, but it has had no keyframe for {:.0f} s", to_seconds(waited)));
}

void SourceReceiver::report(DecodeResult result, const Decoder& decoder) {
  drop(result.lost, DropReason::damaged);
  for (DecodedFrame& decoded : result.frames) report(std::move(decoded), decoder);
}

void SourceReceiver::report(DecodedFrame decoded, const Decoder& decoder) {
  Timing timing = clock_.place(decoded.time);
  after_reconnect_ = after_reconnect_ || timing.after_reconnect;
  if (decoded.damage == Damage::own) return drop(1, DropReason::damaged);

  last_frame_ = Clock::now();
  health_.failed_packets = 0;
  // Fresh damage restarts the wait: on a lossy link, keyframes do come, but are damaged too.
  if (std::exchange(health_.saw_damage, false) || decoded.damage == Damage::none) {
    health_.waiting_since = last_frame_;
  }
  if (StreamInfo info = decoder.describe(decoded, timing.frame_rate); info != announced_) {
    announced_ = std::move(info);
    observer_.on_up(*announced_);
  }
  if (!rate_limit_.admit(timing)) return drop(1, DropReason::rate);
  timing.after_reconnect = std::exchange(after_reconnect_, false);
  timing.damaged = decoded.damage == Damage::inherited;
  observer_.on_received();
  observer_.on_frame({.picture = std::move(decoded.picture), .timing = timing});
}

void SourceReceiver::drop(int frames, DropReason reason) {
  if (frames > 0 && reason == DropReason::damaged) health_.saw_damage = true;
  for (int frame = 0; frame < frames; ++frame) {
    observer_.on_received();
    observer_.on_dropped(reason);
  }
}

}  // namespace cutwater::ingest
