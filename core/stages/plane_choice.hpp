#pragma once

namespace cutwater {

class Setting;

/// The planes that a filter works on. Chroma is filtered at its own resolution.
enum class PlaneChoice { all, luma };

/// Reads the `planes` key of a stage's settings; `all` if it is not there.
PlaneChoice read_plane_choice(const Setting& stage);

}  // namespace cutwater
