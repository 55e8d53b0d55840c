#pragma once

#include "bench/gpu/rig.hpp"
#include "bench/report.hpp"

namespace cutwater::bench {

/// Microseconds for one 1080p frame through a 3x3 layer with three channels in and out, in the
/// quickest of cuDNN's number formats, layouts and algorithms. It is spared the conversions from
/// and to YUV.
Peer time_cudnn(Rig& rig);

}  // namespace cutwater::bench
