#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <stop_token>

#include "media/packet.hpp"

namespace cutwater::ingest {

/// Carries one connection's packets to its decoder. The connection never waits: if the decoder
/// falls behind, the queue skips to a keyframe. It also starts at one. Any thread may call it.
class PacketQueue {
 public:
  struct Limits {
    Duration age = std::chrono::milliseconds(700);  ///< Keeps latency under a second.
    std::size_t packets = 512;
    std::size_t bytes = 64 << 20;
  };

  struct Delivery {
    std::optional<Packet> packet;
    int skipped = 0;  ///< Packets given up since the last delivery.
    bool ended = false;
  };

  explicit PacketQueue(Limits limits) : limits_(limits) {}

  void push(Packet packet);
  /// The source is not silent: it answered at that time, or its next packet is due then.
  void note_life(Clock::time_point time);
  /// Ends the stream after the packets that are waiting. Only the first call counts.
  void close(std::exception_ptr error = nullptr);

  /// Waits for the source's first sign of life, and says whether that came before `stop` and the
  /// stream's end. Throws if none of them comes in time.
  bool await_answer(const std::stop_token& stop, Duration timeout);
  /// Waits for something to deliver, for `stop` or for `stall_timeout`. Throws the error it closed
  /// with, or one of its own if the source has been silent all that time.
  Delivery pop(const std::stop_token& stop, Duration stall_timeout);

 private:
  bool overfull() const;
  void skip_ahead();
  Packet take_front();

  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Packet> packets_;
  std::size_t bytes_ = 0;
  int skipped_ = 0;
  bool answered_ = false;
  bool started_ = false;
  bool needs_key_ = true;
  bool closed_ = false;
  std::exception_ptr error_;
  Clock::time_point last_life_ = Clock::now();
};

}  // namespace cutwater::ingest
