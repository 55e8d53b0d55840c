#pragma once

#include <string>
#include <vector>

#include "tests/support/clip.hpp"

/// The sender's side of RTP's formats for H.264, H.265 and JPEG.
namespace cutwater::test {

/// The NAL units of a frame, less any delimiter. A JPEG image is one unit.
std::vector<std::string> split_units(Codec codec, const std::string& frame);
bool is_parameter_set(Codec codec, const std::string& unit);

/// One payload, or the fragments of a large unit.
std::vector<std::string> rtp_payloads(const Clip& clip, const std::string& unit);

/// The `m=` line of a session description, and the lines that give the format.
std::string describe_video(const Clip& clip);

}  // namespace cutwater::test
