#pragma once

#include <atomic>
#include <memory>

#include "core/base/error.hpp"
#include "stages/privacy/boxes.hpp"
#include "stages/privacy/people/look_queue.hpp"

namespace cutwater::test {

/// Stands in for the network, which takes too long for most tests. To it, all that is clearly blue
/// in an image is one person, as the `coat` of made-up footage is.
class StandInDetector final : public PersonDetector {
 public:
  enum class Mode { sees, blind, fails, hangs };

  explicit StandInDetector(Mode first = Mode::sees) : mode(first) {}

  std::vector<Detection> detect(const RgbImage& image) const override {
    ++calls;
    mode.wait(Mode::hangs);
    if (mode == Mode::fails) throw Error("out of memory");
    Box box{1, 1, 0, 0};
    for (int y = 0; y < image.size.height; ++y) {
      for (int x = 0; x < image.size.width; ++x) {
        const Rgb pixel = image.pixels[y * image.size.width + x];
        if (pixel.b < pixel.r + 35) continue;
        const Box own = Viewport{image.size}.to_source(x, y, x + 1, y + 1);
        box = bounding_box(box, own);
      }
    }
    if (mode == Mode::blind || area_of(box) == 0) return {};
    return {{box, 0.99F}};
  }

  void set(Mode next) {
    mode = next;
    mode.notify_all();
  }

  std::atomic<Mode> mode;
  mutable std::atomic<int> calls = 0;
};

inline std::shared_ptr<LookQueue> looks_with(std::shared_ptr<const PersonDetector> detector) {
  return std::make_shared<LookQueue>(std::move(detector), LookQueue::Limits{2, 1});
}

}  // namespace cutwater::test
