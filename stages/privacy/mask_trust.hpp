#pragma once

#include "core/picture/frame.hpp"

namespace cutwater {

/// Whether a frame's mask is unfit to decide what may be shown. Only the back end can tell, since
/// the model's verdict lies in its memory. By default there is no mask, and so no untrusted.
struct MaskUntrusted {
  const MaskState* state = nullptr;
  bool certain = false;  ///< The host already knows of a reason.

  static MaskUntrusted about(const Frame& frame) {
    return {frame.mask.value().state, frame.timing.after_reconnect};
  }

  CUTWATER_PORTABLE bool operator()() const {
    return certain || (state != nullptr && (state->trusted == 0 || state->scene_changed != 0));
  }
};

}  // namespace cutwater
