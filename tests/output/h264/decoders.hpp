#pragma once

#include <string>
#include <vector>

#include "output/encode/h264/encoder.hpp"

/// Other people's decoders. Each gives the `samples_of` every picture, and throws at any error and
/// at any picture that it holds back.
namespace cutwater::test {

using AccessUnits = std::vector<h264::AccessUnit>;

/// The size, and then the three planes without their padding.
std::string samples_of(const Planes& planes);

/// An access unit as it is sent: a keyframe comes with its parameter sets.
std::string annex_b(const h264::AccessUnit& unit);

std::vector<std::string> decode_with_ffmpeg(const AccessUnits& units);
std::vector<std::string> decode_with_nvdec(const AccessUnits& units);
std::vector<std::string> decode_with_openh264(const AccessUnits& units);

}  // namespace cutwater::test
