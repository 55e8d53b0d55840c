#pragma once

#include <memory>

#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::output {

/// An nvJPEG encoder with its own stream and buffers: tens of megabytes, and slow to make.
std::unique_ptr<JpegEncoder> make_nvjpeg_engine(int device);

}  // namespace cutwater::output
