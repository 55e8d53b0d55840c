#pragma once

#include "core/picture.hpp"

namespace cutwater {

/// A host plane of neutral chroma for pictures of that size.
OwnedPlane neutral_chroma_plane(Size picture);

/// The mask of `picture` as an output shows it. `neutral` must lie in `memory`, as the mask does.
Picture mask_view(const OwnedPlane& mask, const OwnedPlane& neutral, const Picture& picture,
                  Memory memory);

}  // namespace cutwater
