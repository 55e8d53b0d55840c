#pragma once

#include <span>

#include "bench/gpu/rig.hpp"
#include "bench/report.hpp"

namespace cutwater::bench {

/// Microseconds for one frame.
struct NppTimes {
  Peer batched, alone;
};

/// NPP at its best on the luma of the rig's frames: for each stage the quickest of its functions
/// that do the job, with no border handling, on one tall image if that is accepted and quicker.
NppTimes time_npp(Rig& rig, const Stages& stages);

/// NPP's 8-connected labelling of 1080p masks on the GPU. It gives labels alone, and no boxes or
/// areas.
NppTimes time_npp_labelling(std::span<const Plane> masks, BufferPool& pool,
                            const gpu::Stream& stream);

}  // namespace cutwater::bench
