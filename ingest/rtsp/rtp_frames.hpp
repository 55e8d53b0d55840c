#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "media/packet.hpp"

namespace cutwater::ingest {

/// Makes packets for a decoder of what an RTP depayloader puts out, with what only the RTP headers
/// tell: the camera's own clock, and whether anything was lost. It belongs to one thread.
class RtpFrames {
 public:
  explicit RtpFrames(CodecId codec) : codec_(codec) {}

  /// Hears of each RTP packet before the depayloader does.
  void on_sequence_number(std::uint16_t number);

  /// Takes a JPEG image or an Annex B access unit. One without a picture joins the next.
  std::optional<Packet> assemble(std::span<const std::uint8_t> unit, std::uint32_t timestamp);

 private:
  CodecId codec_;
  std::shared_ptr<const StreamFormat> format_;
  std::vector<std::uint8_t> headers_;
  std::optional<std::uint16_t> expected_number_;
  bool lost_ = false;
  std::int64_t time_ = 0;
};

}  // namespace cutwater::ingest
