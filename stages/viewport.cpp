#include "stages/viewport.hpp"

#include "stages/resize/crop_step.hpp"

namespace cutwater {

Viewport viewport_after(const Stages& stages, Size source) {
  Viewport viewport{.size = source};
  for (const Stage& stage : stages) {
    if (const auto* scale = std::get_if<Scale>(&stage))
      viewport.size = scale->size_for(viewport.size);
    if (const auto* crop = std::get_if<Crop>(&stage))
      viewport = crop_window(viewport, crop->box).viewport;
  }
  return viewport;
}

}  // namespace cutwater
