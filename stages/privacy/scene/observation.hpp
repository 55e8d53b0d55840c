#pragma once

#include <future>
#include <optional>

#include "stages/privacy/scene/thumbnail.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// What to read back of a frame, besides its mask's state.
struct ObservationPlan {
  bool thumbnail = false;
  bool pictures = false;
};

/// What was read back of a frame, in host memory.
struct Observation {
  MaskState state;
  std::optional<Thumbnail> thumbnail;
  Picture picture, scene;  ///< The frame and the learned scene; without planes unless asked for.

  bool has_pictures() const { return scene.y.data != nullptr; }
};

/// Queues the reading. The future is ready when the frame is done, and broken if the frame fails.
/// `samples` is the thumbnail in the back end's memory.
std::future<Observation> read_back(ObservationPlan plan, const Picture& picture,
                                   const Picture& scene, const Frame& frame,
                                   const ThumbnailSample* samples, StepContext& context);

}  // namespace cutwater
