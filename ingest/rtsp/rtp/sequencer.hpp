#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.hpp"

namespace cutwater::ingest {

struct RtpPacket {
  /// None for RTCP, and for anything else that is not RTP.
  static std::optional<RtpPacket> parse(std::string_view bytes, Clock::time_point arrived);

  int payload_type = 0;
  bool marker = false;
  std::uint16_t number = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t ssrc = 0;
  std::string_view payload;
  Clock::time_point arrived;

  bool after_gap = false;  ///< Set by the sequencer: packets before this one were lost.
  Duration time{};         ///< Set by the receiver: the timestamp, without its wrap.
};

/// Puts one track's RTP packets in order, and finds the gaps. Packets that are in order never wait.
class RtpSequencer {
 public:
  using Handler = std::function<void(const RtpPacket&)>;

  /// `gap_wait` is how long a gap may wait to be filled. It is zero over TCP.
  RtpSequencer(Duration gap_wait, Handler handler)
      : gap_wait_(gap_wait), handler_(std::move(handler)) {}

  void push(const RtpPacket& packet);
  /// A packet that is not part of the track had this number. The camera may or may not use the
  /// number again.
  void skip(std::uint16_t number);

  /// When `expire` is next needed.
  Clock::time_point deadline() const;
  /// Gives up the gaps that have waited long enough.
  void expire(Clock::time_point now);

 private:
  struct Held {
    RtpPacket packet;
    std::string payload;
  };

  int distance_to(std::uint16_t number) const;
  bool is_next(std::uint16_t number) const;
  void hold(const RtpPacket& packet);
  void release_first();
  void deliver(RtpPacket packet);

  Duration gap_wait_;
  Handler handler_;
  std::optional<std::uint32_t> ssrc_;
  std::optional<std::uint16_t> expected_;
  bool between_frames_ = true;
  std::deque<Held> held_;  ///< In order.
  std::deque<std::uint16_t> skipped_;
  std::optional<int> first_distance_;
  bool same_distance_ = true;  ///< Every packet has been `first_distance_` from the expected one.
};

}  // namespace cutwater::ingest
