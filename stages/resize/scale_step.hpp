#pragma once

#include <optional>

#include "stages/common/each_plane.hpp"
#include "stages/common/resample.hpp"
#include "stages/resize/scale.hpp"
#include "stages/step.hpp"

namespace cutwater {

template <class Context>
class ScaleStep final : public BasicStep<Context> {
 public:
  explicit ScaleStep(const Scale& scale) : scale_(scale) {}

  void run(Frame& frame, Context& context) override {
    const Size size = scale_.size_for(frame.picture.size());
    if (size == frame.picture.size()) return;
    if (source_size_ != frame.picture.size()) {
      luma_.emplace(frame.picture.size(), size, &context);
      chroma_.emplace(chroma_size(frame.picture.size()), chroma_size(size), &context);
      source_size_ = frame.picture.size();
    }

    const auto scaled = [&](const Picture& source) {
      Picture target = context.new_picture(source, size);
      for_each_plane(context, luma_->op(source.y, target.y), chroma_->op(source.cb, target.cb),
                     chroma_->op(source.cr, target.cr));
      return target;
    };
    frame.picture = scaled(frame.picture);
    if (frame.empty_scene) frame.empty_scene = scaled(*frame.empty_scene);
    if (frame.mask) {
      const OwnedPlane mask = context.new_plane(size);
      context.for_each(tiles(size, Resample::width), luma_->op(frame.mask->plane, mask, true));
      frame.mask->plane = mask;
    }
  }

 private:
  Scale scale_;
  Size source_size_;
  std::optional<PlaneScaler> luma_, chroma_;
};

}  // namespace cutwater
