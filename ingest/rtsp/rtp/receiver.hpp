#pragma once

#include "ingest/rtsp/rtp/depacketizer.hpp"
#include "ingest/rtsp/rtp/srtp.hpp"

namespace cutwater::ingest {

/// Turns the RTP packets of one track into frames, timed on the camera's clock. For a track of
/// MPEG-TS, the payloads come out as they are. It belongs to one thread.
class RtpReceiver {
 public:
  static bool holds_video(const SdpTrack& track);

  /// Packets that come `over_tcp` cannot overtake each other, so no gap is waited for.
  RtpReceiver(const SdpTrack& track, bool over_tcp, PacketHandler handler);
  RtpReceiver(const RtpReceiver&) = delete;
  RtpReceiver& operator=(const RtpReceiver&) = delete;

  /// Returns false for RTCP, and for packets of other payload types.
  bool push(std::string_view bytes, Clock::time_point now = Clock::now());

  /// What takes the track's times to the camera's common clock, once a sender report has said so.
  std::optional<Duration> sender_clock_offset() const;

  /// When `expire` is next needed.
  Clock::time_point deadline() const;
  /// Stops waiting for packets that are overdue.
  void expire(Clock::time_point now);

 private:
  struct SenderReport {
    std::uint32_t ssrc;
    Duration time;
    std::uint32_t timestamp;  ///< The same moment on the track's clock.
  };

  void read_sender_report(std::string_view bytes);
  std::int64_t unwrapped(std::uint32_t timestamp) const;
  void on_next(RtpPacket packet);

  const int payload_type_;
  const int clock_rate_;
  std::optional<SrtpDecrypter> decrypter_;
  RtpSequencer sequencer_;
  std::unique_ptr<Depacketizer> depacketizer_;
  std::int64_t ticks_ = 0;
  /// Over TCP, the gaps so far, until a keyframe has come whole.
  std::optional<int> opening_gaps_;
  std::optional<std::uint32_t> ssrc_;
  std::optional<SenderReport> report_;
};

}  // namespace cutwater::ingest
