// A libFuzzer target for the parsers of ingest that are our own: URLs and access units.

#include <cstdlib>
#include <utility>

#include "core/error.hpp"
#include "ingest/address.hpp"
#include "ingest/rtp_frames.hpp"

namespace cutwater::ingest {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void try_address(std::string_view text) {
  try {
    const Address address = Address::parse(text);
    require(address.scrubbed(address.shown()).empty() == address.location.empty());
    if (!address.is_url()) return;
    // No part of the credentials may be left in the host.
    const std::string rest = address.location.substr(address.location.find("://") + 3);
    require(rest.substr(0, rest.find_first_of("/?")).find('@') == std::string::npos);
  } catch (const UsageError&) {
    return;
  }
}

void try_units(std::span<const std::uint8_t> bytes) {
  for (const AVCodecID codec : {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC}) {
    RtpFrames frames(codec);
    for (const auto unit : {bytes.first(bytes.size() / 2), bytes.subspan(bytes.size() / 2)}) {
      const auto packet = frames.assemble(unit, 0);
      if (packet) require(std::cmp_greater_equal(packet->data->size, unit.size()));
    }
  }
}

}  // namespace
}  // namespace cutwater::ingest

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cutwater::ingest::try_address({reinterpret_cast<const char*>(data), size});
  cutwater::ingest::try_units({data, size});
  return 0;
}
