#pragma once

#include <cstddef>

namespace cutwater::gpu {

/// What a newcomer may take of the calling thread's GPU's memory. The last of it is a reserve for
/// the cameras that run already: their pools grow with the load, and loading a kernel needs room.
std::size_t spare_bytes();

}  // namespace cutwater::gpu
