#pragma once

#include "core/time.hpp"

namespace cutwater {

/// Frees the buffers that have lain unused for this long in any BufferPool. A pool keeps as many as
/// its busiest moment needed, so this is for after the load has fallen. Any thread may call it.
void free_idle_buffers(Duration idle_for);

}  // namespace cutwater
