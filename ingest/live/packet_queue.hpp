#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <stop_token>

#include "ingest/live/stall_detector.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Sees all that a connection brings, on the connection's thread.
class PacketListener {
 public:
  virtual ~PacketListener() = default;

  virtual void set_audio_format(std::shared_ptr<const StreamFormat> format) = 0;
  /// It may change the packet.
  virtual void pass(Packet& packet) = 0;
};

/// Carries one connection's video packets to its decoder. The connection never waits: if the
/// decoder falls behind, the queue skips to a keyframe. It also starts at one. Any thread may call
/// it.
class PacketQueue {
 public:
  struct Limits {
    Duration age = std::chrono::milliseconds(700);  ///< Keeps latency under a second.
    std::size_t packets = 512;
    std::size_t bytes = 64 << 20;
  };

  struct Popped {
    std::optional<Packet> packet;
    int skipped = 0;  ///< Packets given up since the last `pop`.
    bool ended = false;
  };

  explicit PacketQueue(Limits limits, StallDetector stalls = StallDetector())
      : limits_(limits), stalls_(stalls) {}

  /// Once it has returned, the previous listener is not called again.
  void set_listener(PacketListener* listener);

  /// A connection that carries sound says so before its first packet.
  void announce_audio(std::shared_ptr<const StreamFormat> format);
  /// Sound goes only to the listener. See `AudioTimeline::place` for its timestamps.
  void push(Packet packet);
  /// The source has answered at that time, or its next packet is due then.
  void note_life(Clock::time_point time);
  /// Ends the stream after the packets that are waiting. Only the first call counts.
  void close(std::exception_ptr error = nullptr);

  /// Waits for something to give, or for `stop`. It may also give nothing, while packets come that
  /// wait for a keyframe. Throws the error that it was closed with, or SourceSilent.
  Popped pop(const std::stop_token& stop);

  /// With what it has learned from this connection.
  StallDetector stall_detector() const;

 private:
  bool overfull() const;
  void skip_ahead();
  Packet take_front();

  const Limits limits_;
  std::mutex listener_mutex_;
  PacketListener* listener_ = nullptr;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Packet> packets_;
  std::size_t bytes_ = 0;
  int skipped_ = 0;
  bool started_ = false;
  bool needs_key_ = true;
  bool closed_ = false;
  std::exception_ptr error_;
  StallDetector stalls_;
};

}  // namespace cutwater::ingest
