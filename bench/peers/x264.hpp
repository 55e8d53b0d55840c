#pragma once

#include <span>

#include "core/picture/picture.hpp"

namespace cutwater::bench {

/// The frames a second that x264 encodes at its fastest preset and CRF 23, with a camera for each
/// CPU thread. Each encodes all the pictures, with a keyframe every 60.
double x264_frames_per_second(std::span<const Picture> pictures);

}  // namespace cutwater::bench
