#pragma once

#include <optional>
#include <string_view>

#include "media/stream_format.hpp"

/// What the headers of AAC (ISO 14496-3) and Opus (RFC 6716) say.
namespace cutwater::ingest {

/// The format that an AudioSpecificConfig describes. None if it is not one.
std::optional<StreamFormat> aac_format(std::string_view config);
/// The AudioSpecificConfig of plain AAC-LC. Empty if the standard has no index for the rate.
std::string aac_config(int sample_rate, int channels);
/// Removes the ADTS header that a frame may start with, and returns its AudioSpecificConfig.
std::optional<std::string> take_adts_header(std::string_view& frame);
Duration aac_frame_duration(const StreamFormat& format);

StreamFormat opus_format(int channels);
Duration opus_packet_duration(std::string_view packet);

}  // namespace cutwater::ingest
