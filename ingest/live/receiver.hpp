#pragma once

#include <stop_token>

#include "core/picture/rate_limit.hpp"
#include "ingest/decode/decoder.hpp"
#include "ingest/live/connection.hpp"
#include "ingest/live/packet_tap.hpp"
#include "ingest/live/standby.hpp"
#include "ingest/live_source.hpp"
#include "ingest/time/stream_clock.hpp"

namespace cutwater::ingest {

/// Receives and decodes a live source, one connection at a time, and tells an observer of its
/// frames. Stream time runs on from each connection to the next. It belongs to one thread.
class SourceReceiver {
 public:
  SourceReceiver(SourceSettings settings, DecodeTarget target, SourceObserver& observer);

  /// Connects, and returns at the end of a file or on `stop`. Throws what else ends the connection.
  void run(const std::stop_token& stop);

  /// Whether the next attempt would ask the camera in another way than the first did.
  bool has_fallback() const { return history_.plan != 0 || history_.hung_up; }
  /// When the last usable frame was decoded; at first, when this was made.
  Clock::time_point last_frame() const { return last_frame_; }

 private:
  /// How the present connection's video fares in the decoder.
  struct Health {
    Clock::time_point waiting_since = Clock::now();  ///< For a frame that is free of damage.
    int failed_packets = 0;                          ///< Since the last usable frame.
    Clock::time_point failing_since;
    bool saw_damage = false;
  };

  /// What the video goes to: one of the two, once the first packet has come.
  struct Consumer {
    std::optional<Decoder> decoder;
    std::optional<Standby> standby;
  };

  /// Returns false if it must connect again to get the sound.
  bool run_connection(const std::stop_token& stop);
  void take(const Packet& packet, Consumer& consumer);
  void resume_decoding(Consumer& consumer);
  Decoder& decoder_for(const Packet& packet, std::optional<Decoder>& decoder);
  void decode(const Packet& packet, Decoder& decoder);
  void note_usable(StreamInfo info, bool clean);
  void check_health(Duration stall_timeout);
  void report(DecodeResult result, const Decoder& decoder);
  void report(DecodedFrame decoded, const Decoder& decoder);
  void drop(int frames, DropReason reason);

  SourceSettings settings_;
  const DecodeTarget target_;
  SourceObserver& observer_;
  StallDetector stall_detector_;
  TransportHistory history_;
  PacketTap tap_;
  Clock::time_point decode_until_;
  StreamClock clock_{StreamClock::Pace::live};
  RateLimit rate_limit_;
  Health health_;
  Duration keyframe_timeout_;
  std::optional<StreamInfo> announced_;
  bool after_reconnect_ = false;  ///< Stays set until a frame is delivered.
  Clock::time_point last_frame_ = Clock::now();
};

}  // namespace cutwater::ingest
