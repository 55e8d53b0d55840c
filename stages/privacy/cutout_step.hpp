#pragma once

#include "stages/privacy/coarse.hpp"
#include "stages/privacy/cutout.hpp"
#include "stages/privacy/mask_trust.hpp"

namespace cutwater {

/// The region that is not known to be foreground.
struct NotForeground {
  Inside foreground;
  MaskUntrusted untrusted;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    return untrusted() ? whole_run : ~foreground(x, y);
  }
};

template <class Context>
class CutoutStep final : public BasicStep<Context> {
 public:
  explicit CutoutStep(const Cutout& cutout)
      : color_(cutout.background), hidden_later_(cutout.hidden_later) {}

  void run(Frame& frame, Context& context) override {
    const NotForeground region{{frame.mask.value().plane}, MaskUntrusted::about(frame)};
    const Picture& picture = frame.picture;
    frame.picture =
        color_ ? repainted(context, picture, region, Solid{ColorSpace(picture).yuv(*color_)})
               : repainted(context, picture, region,
                           SplineBlur{block_means(frame, hidden_later_, context)});
    // A later stage must not paint back what this one took out.
    frame.empty_scene.reset();
  }

 private:
  std::optional<Rgb> color_;
  PolygonPlane hidden_later_;
};

}  // namespace cutwater
