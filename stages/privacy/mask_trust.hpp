#pragma once

#include "core/picture/frame.hpp"

namespace cutwater {

/// Whether a frame's mask is unfit to decide what may be shown. It is evaluated on the back
/// end, where the mask's state is. A default one is always false.
struct MaskUntrusted {
  const MaskState* state = nullptr;
  bool certain = false;  ///< The host already knows that it is untrusted.
  /// If not negative, the only scene under which it is trusted.
  std::int64_t checked_scene_id = -1;

  static MaskUntrusted about(const Frame& frame) {
    return {frame.mask.value().state, frame.timing.after_reconnect};
  }

  CUTWATER_PORTABLE bool operator()() const {
    if (certain || state == nullptr) return certain;
    return state->trusted == 0 || state->scene_changed != 0 ||
           (checked_scene_id >= 0 && state->scene_id != checked_scene_id);
  }
};

}  // namespace cutwater
