#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "core/picture/picture.hpp"

namespace cutwater {

/// A `MaskState::scene_id` that no other scene in this process has.
inline std::int64_t new_scene_id() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

/// A picture of the empty scene for a model to start from.
struct SceneSeed {
  Picture picture;  ///< In host memory, with the frame's size. Where luma is 0, nothing is known.
  std::int64_t id;  ///< The scene's id, if the camera's picture turns out to match it.

  /// Raises a luma of 0 to 1.
  void mark_all_known() const {
    for (int y = 0; y < picture.y.height; ++y) {
      std::replace(picture.y.row(y), picture.y.row(y) + picture.y.width, 0, 1);
    }
  }
};

}  // namespace cutwater
