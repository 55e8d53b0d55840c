#pragma once

#include <span>

#include "bench/report.hpp"
#include "core/picture/frame.hpp"

namespace cutwater::bench {

/// The milliseconds of CPU time that OpenCV's MOG2 takes for a frame on one thread, at its
/// defaults. The first `untimed` frames only teach it, and converting frames to BGR is not counted.
Peer time_mog2(std::span<const Frame> frames, int untimed);

}  // namespace cutwater::bench
