#include "ingest/live/receiver.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// More packets than a decoder holds back to put frames in order.
constexpr int most_reordered_packets = 20;
constexpr Duration longest_keyframe_timeout = 16min;
/// Decoding goes on this long after pictures were last wanted, since snapshots tend to repeat.
constexpr Duration decoding_linger = 10s;

}  // namespace

SourceReceiver::SourceReceiver(SourceSettings settings, DecodeTarget target,
                               SourceObserver& observer)
    : settings_(std::move(settings)),
      target_(std::move(target)),
      observer_(observer),
      stall_detector_(settings_),
      tap_(observer),
      rate_limit_(settings_.max_fps),
      keyframe_timeout_(settings_.stall_timeout ? *settings_.stall_timeout + 30s : 1min) {}

void SourceReceiver::run(const std::stop_token& stop) {
  while (!run_connection(stop)) {
  }
}

bool SourceReceiver::run_connection(const std::stop_token& stop) {
  settings_.audio = observer_.wants_audio();
  clock_.interrupt();
  tap_.interrupt();
  announced_.reset();
  health_ = {};
  stall_detector_.begin(Clock::now());
  const auto queue = std::make_shared<PacketQueue>(PacketQueue::Limits{}, stall_detector_);
  queue->set_listener(&tap_);
  Consumer consumer;
  {
    // The connection's thread may outlive the connection, so it is cut off from the tap.
    const auto leave = [this](PacketQueue* left) {
      left->set_listener(nullptr);
      stall_detector_ = left->stall_detector();
    };
    const std::unique_ptr<PacketQueue, decltype(leave)> leaving(queue.get(), leave);
    const auto connection = connect(settings_, queue, history_);
    for (PacketQueue::Popped popped; !popped.ended;) {
      if (stop.stop_requested()) return true;
      if (!settings_.audio && observer_.wants_audio()) return false;
      popped = queue->pop(stop);
      drop(popped.skipped, DropReason::overload);
      if (popped.packet) take(*popped.packet, consumer);
      check_health(queue->stall_detector().stall_timeout());
    }
  }
  if (consumer.decoder) report(consumer.decoder->finish(), *consumer.decoder);
  if (!announced_) throw Error("no frame of it can be decoded");
  return true;
}

void SourceReceiver::take(const Packet& packet, Consumer& consumer) {
  const Clock::time_point now = Clock::now();
  if (health_.failed_packets++ == 0) health_.failing_since = now;  // Until it proves usable.
  if (observer_.wants_pictures()) decode_until_ = now + decoding_linger;
  const bool wanted = now < decode_until_;
  if (!wanted && packet.keyframe && !consumer.standby) {
    consumer.decoder.reset();
    consumer.standby.emplace();
  }
  if (!consumer.standby) return decode(packet, decoder_for(packet, consumer.decoder));

  std::optional<StreamInfo> info = consumer.standby->add(packet);
  if (wanted && !consumer.standby->packets().empty()) return resume_decoding(consumer);
  health_.saw_damage = health_.saw_damage || !info;
  if (info) note_usable(std::move(*info), true);
}

/// Decodes from the last keyframe, and reports only the newest frame.
void SourceReceiver::resume_decoding(Consumer& consumer) {
  const std::span<const Packet> packets = consumer.standby->packets();
  Decoder& decoder = decoder_for(packets.front(), consumer.decoder);
  for (const Packet& packet : packets.first(packets.size() - 1)) decoder.decode(packet);
  clock_.interrupt();
  decode(packets.back(), decoder);
  consumer.standby.reset();
}

Decoder& SourceReceiver::decoder_for(const Packet& packet, std::optional<Decoder>& decoder) {
  if (decoder && decoder->format() == packet.format) return *decoder;
  if (decoder) report(decoder->finish(), *decoder);
  return decoder.emplace(packet.format, target_, settings_.decoder, StreamClock::Pace::live);
}

void SourceReceiver::decode(const Packet& packet, Decoder& decoder) {
  if (packet.follows_loss) drop(1, DropReason::damaged);
  const Clock::time_point start = Clock::now();
  DecodeResult result = decoder.decode(packet);
  const Duration took = Clock::now() - start;
  const bool decoded = !result.frames.empty();
  report(std::move(result), decoder);
  if (decoded) observer_.on_decode_time(took);
}

void SourceReceiver::note_usable(StreamInfo info, bool clean) {
  last_frame_ = Clock::now();
  health_.failed_packets = 0;
  // Fresh damage restarts the wait: on a lossy link, keyframes do come, but are damaged too.
  if (std::exchange(health_.saw_damage, false) || clean) health_.waiting_since = last_frame_;
  if (info == announced_) return;
  announced_ = std::move(info);
  observer_.on_up(*announced_);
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
  Timing timing = clock_.follow(decoded.time);
  after_reconnect_ = after_reconnect_ || timing.after_reconnect;
  if (decoded.damage == Damage::own) return drop(1, DropReason::damaged);
  note_usable(decoder.describe(decoded, timing.frame_rate), decoded.damage == Damage::none);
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
