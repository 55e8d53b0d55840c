#include <fmt/core.h>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "core/base/error.hpp"
#include "ingest/rtsp/message.hpp"
#include "ingest/rtsp/rtp/access_units.hpp"

namespace cutwater::ingest {
namespace {

constexpr int h264_aggregate = 24;
constexpr int h264_fragment = 28;
constexpr int hevc_aggregate = 48;
constexpr int hevc_fragment = 49;
constexpr int packets_to_prove_other_codec = 8;

/// Whether a payload starts as those of cameras with this codec do. Few would pass as both.
bool looks_like(CodecId codec, std::string_view payload) {
  if (payload.size() < 2 || payload[0] & 0x80) return false;
  const int type = Nal{codec, payload}.type();
  if (codec == CodecId::h264) {
    return type == 1 || (type >= 5 && type <= 9) || type == h264_aggregate || type == h264_fragment;
  }
  const unsigned layer = AV_RB16(payload.data()) >> 3 & 0x3f;
  return type <= hevc_fragment && layer == 0 && (payload[1] & 7) != 0;
}

std::string_view after(std::string_view bytes, std::size_t count) {
  return bytes.substr(std::min(count, bytes.size()));
}

/// Takes NAL units out of RTP payloads, which hold one, several, or a fragment of one.
class NalDepacketizer final : public Depacketizer {
 public:
  NalDepacketizer(CodecId codec, const SdpTrack& track, PacketHandler handler)
      : codec_(codec), header_size_(h264() ? 1 : 2), assembler_(codec, std::move(handler)) {
    for (const char* name : {"sprop-parameter-sets", "sprop-vps", "sprop-sps", "sprop-pps"}) {
      for (const std::string& set : decode_base64_list(find_parameter(track.parameters, name))) {
        assembler_.add_parameter_set(set);
      }
    }
    for (const char* name : {"sprop-max-don-diff", "sprop-depack-buf-nalus"}) {
      if (!h264() && leading_number(find_parameter(track.parameters, name)) > 0) order_size_ = 2;
    }
  }

  void push(const RtpPacket& packet) override {
    check_codec(packet.payload);
    if (packet.after_gap) give_up_fragments();
    if (!packet.payload.empty()) unpack(packet);
    if (fragments_.empty()) assembler_.end_packet(packet);
  }

  Clock::time_point deadline() const override { return assembler_.deadline(); }
  void flush() override { assembler_.finish(); }

 private:
  bool h264() const { return codec_ == CodecId::h264; }

  void check_codec(std::string_view payload) {
    const bool own = looks_like(codec_, payload);
    if (own == looks_like(h264() ? CodecId::hevc : CodecId::h264, payload)) return;
    foreign_packets_ = own ? 0 : foreign_packets_ + 1;
    if (foreign_packets_ < packets_to_prove_other_codec) return;
    throw Error(fmt::format("the camera announces the codec {} but sends {}",
                            h264() ? "H.264" : "H.265", h264() ? "H.265" : "H.264"));
  }

  void unpack(const RtpPacket& packet) {
    const std::string_view payload = packet.payload;
    const int type = Nal{codec_, payload}.type();
    if (type == (h264() ? h264_fragment : hevc_fragment)) return add_fragment(packet);
    finish_fragments();
    if (type == (h264() ? h264_aggregate : hevc_aggregate)) {
      add_aggregate(packet);
    } else if (type > (h264() ? h264_aggregate : hevc_aggregate)) {
      return;  // Reserved, or for a mode that cameras do not use.
    } else if (order_size_ == 0) {
      assembler_.add(payload, packet);
    } else {
      assembler_.add(
          std::string(payload).erase(std::min(header_size_, payload.size()), order_size_), packet);
    }
  }

  void add_aggregate(const RtpPacket& packet) {
    std::string_view rest = after(packet.payload, header_size_ + order_size_);
    while (rest.size() > 2) {
      const std::size_t size = AV_RB16(rest.data());
      if (size > rest.size() - 2) return;
      assembler_.add(rest.substr(2, size), packet);
      rest = after(rest, 2 + size + order_size_ / 2);
    }
  }

  void add_fragment(const RtpPacket& packet) {
    const std::string_view payload = packet.payload;
    if (payload.size() <= header_size_) return;
    const unsigned flags = AV_RB8(&payload[header_size_]);
    std::string_view part = payload.substr(header_size_ + 1);
    if (flags & 0x80) {  // The first. The unit's own header is rebuilt with the type from `flags`.
      finish_fragments();
      fragments_ = payload.substr(0, header_size_);
      fragments_[0] = static_cast<char>(h264() ? (payload[0] & 0xe0) | (flags & 0x1f)
                                               : (payload[0] & 0x81) | (flags & 0x3f) << 1);
      part = after(part, order_size_);
      first_fragment_ = packet;
    }
    if (fragments_.empty() || fragments_.size() > largest_frame) return give_up_fragments();
    fragments_ += part;
    first_fragment_.arrived = packet.arrived;
    if (flags & 0x40) finish_fragments();
  }

  /// Also called when the next unit starts, since some cameras do not flag a last fragment.
  void finish_fragments() {
    if (!fragments_.empty()) assembler_.add(fragments_, first_fragment_);
    fragments_.clear();
  }

  void give_up_fragments() {
    fragments_.clear();
    assembler_.note_gap();
  }

  const CodecId codec_;
  const std::size_t header_size_;
  std::size_t order_size_ = 0;  ///< Of the decoding order number that H.265 payloads may carry.
  AccessUnitAssembler assembler_;
  std::string fragments_;
  RtpPacket first_fragment_;  ///< Only its times are used.
  int foreign_packets_ = 0;
};

}  // namespace

std::unique_ptr<Depacketizer> make_nal_depacketizer(CodecId codec, const SdpTrack& track,
                                                    PacketHandler handler) {
  return std::make_unique<NalDepacketizer>(codec, track, std::move(handler));
}

}  // namespace cutwater::ingest
