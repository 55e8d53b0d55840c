#pragma once

#include <stop_token>

#include "ingest/decode/decoder.hpp"
#include "ingest/decode/stream_clock.hpp"
#include "ingest/live_source.hpp"

namespace cutwater::ingest {

/// Receives a live source, one connection at a time, and tells an observer of its frames. Stream
/// time runs on from each connection to the next. It belongs to one thread.
class Receiver {
 public:
  Receiver(SourceSettings settings, DecodeTarget target, SourceObserver& observer);

  /// Connects, and returns at the end of a file or on `stop`. Throws what else ends the connection.
  void run(const std::stop_token& stop);

  /// When the last frame was decoded; at first, when this was made.
  Clock::time_point last_frame() const { return last_frame_; }

 private:
  void receive(const std::stop_token& stop, std::optional<Decoder>& decoder);
  Duration answer_timeout() const;
  void decode(const Packet& packet, std::optional<Decoder>& decoder);
  void note_fruitless(const Packet& packet);
  void report(Decoder::Yield yield, const Decoder& decoder);
  void report(Decoded decoded, const Decoder& decoder);
  void drop(int frames, DropReason reason);

  const SourceSettings settings_;
  const DecodeTarget target_;
  SourceObserver& observer_;
  StreamClock clock_{StreamClock::Pace::live};
  RateLimit rate_limit_;
  std::optional<StreamInfo> announced_;
  bool after_reconnect_ = false;         ///< Waits for a frame that is not dropped.
  std::optional<Duration> answer_time_;  ///< How long the source last took to answer.
  int fruitless_packets_ = 0;            ///< Since the last that gave a frame.
  Clock::time_point fruitless_since_;
  Clock::time_point last_frame_ = Clock::now();
};

}  // namespace cutwater::ingest
