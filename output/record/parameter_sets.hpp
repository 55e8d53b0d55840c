#pragma once

#include <string>
#include <string_view>

#include "media/stream_format.hpp"

namespace cutwater::output {

/// The parameter sets in an MP4's `avcC` or `hvcC` record (ISO 14496-15), each after its length, as
/// they would stand at the start of a frame. Empty for other codecs.
std::string parameter_sets_in(std::string_view record, CodecId codec);

}  // namespace cutwater::output
