#pragma once

#include <functional>

#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::test {

/// Moves a host picture to where an encoder wants it.
using Placer = std::function<Picture(const Picture&)>;

/// Has ffmpeg decode what `encoder` makes of every range and matrix, and of awkward sizes.
void check_jpeg_encoder(output::JpegEncoder& encoder, const Placer& place);

}  // namespace cutwater::test
