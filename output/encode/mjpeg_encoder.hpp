#pragma once

#include "output/encode/encoder.hpp"

namespace cutwater::output {

/// A JPEG for each frame, on that GPU if nvJPEG is there. A bitrate is met by varying the quality.
std::unique_ptr<Encoder> make_mjpeg_encoder(const Encoding& encoding,
                                            std::optional<int> cuda_device);

}  // namespace cutwater::output
