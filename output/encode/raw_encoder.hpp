#pragma once

#include "output/encode/encoder.hpp"

namespace cutwater::output {

/// Lays pictures out as GStreamer's I420. Raw frames carry no size, so all are made like the first.
std::unique_ptr<Encoder> make_raw_encoder();

}  // namespace cutwater::output
