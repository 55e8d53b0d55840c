// The access units that an RTP depayloader puts out.

#include "ingest/rtsp/rtp_frames.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  for (const CodecId codec : {CodecId::h264, CodecId::hevc, CodecId::mjpeg}) {
    ingest::RtpFrames frames(codec);
    for (const auto unit : {bytes.first(bytes.size() / 2), bytes.subspan(bytes.size() / 2)}) {
      if (unit.empty()) continue;
      frames.on_sequence_number(unit.front());
      const auto packet = frames.assemble(unit, unit.back() * 0x0101'0101U);
      if (packet) require(packet->payload.size() >= unit.size());
    }
  }
}
