#pragma once

#include "core/picture/geometry.hpp"
#include "stages/stages.hpp"

namespace cutwater {

/// The size and the place in the source of the picture that these stages make of one of that size.
Viewport viewport_after(const Stages& stages, Size source);

}  // namespace cutwater
