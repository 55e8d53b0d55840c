#pragma once

#include "core/picture/geometry.hpp"

namespace cutwater {

/// What `Frame::spread` becomes when a stage turns the view `from` into `to`. It stays as it is
/// unless the stage has resampled the picture.
int resampled_spread(int spread, const Viewport& from, const Viewport& to);

}  // namespace cutwater
