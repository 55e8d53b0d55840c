#pragma once

#include <functional>
#include <memory>

#include "ingest/rtsp/rtp/sequencer.hpp"
#include "ingest/rtsp/sdp.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

using PacketHandler = std::function<void(Packet)>;

/// Frames beyond this size are given up, so that a camera cannot use up the memory.
inline constexpr std::size_t largest_frame = 32 << 20;

/// Rebuilds one track's frames from its RTP packets, which come in order.
class Depacketizer {
 public:
  virtual ~Depacketizer() = default;

  /// Throws if the track does not hold what the camera announced.
  virtual void push(const RtpPacket& packet) = 0;

  /// When `flush` is next needed.
  virtual Clock::time_point deadline() const { return Clock::time_point::max(); }
  /// Hands over a frame that waits only to see whether more of it comes.
  virtual void flush() {}
};

/// H.264 (RFC 6184) or H.265 (RFC 7798).
std::unique_ptr<Depacketizer> make_nal_depacketizer(CodecId codec, const SdpTrack& track,
                                                    PacketHandler handler);
/// RFC 2435.
std::unique_ptr<Depacketizer> make_jpeg_depacketizer(const SdpTrack& track, PacketHandler handler);

/// Null unless the track is AAC, G.711 or Opus.
std::shared_ptr<const StreamFormat> audio_format_of(const SdpTrack& track);
/// For a track that has such a format. Its packets have only a dts.
std::unique_ptr<Depacketizer> make_audio_depacketizer(const SdpTrack& track, PacketHandler handler);

}  // namespace cutwater::ingest
