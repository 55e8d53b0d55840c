#pragma once

#include <cmath>

#include "core/stages/crop.hpp"
#include "core/step.hpp"

namespace cutwater {

struct CopyWindow {
  Plane from, to;
  int left, top;

  CUTWATER_PORTABLE void operator()(int x, int y) const { to.at(x, y) = from.at(left + x, top + y); }
};

/// The pixels that a crop keeps along one axis: never none, and starting on a chroma sample.
struct CropSpan {
  int begin, end;

  CropSpan(double from, double to, int extent)
      : begin(clamp(nearest_even(from), 0, (extent - 1) / 2 * 2)),
        end(clamp(std::max(nearest_even(to), begin + 2), 0, extent)) {}

 private:
  static int nearest_even(double pixels) { return 2 * static_cast<int>(std::floor(pixels / 2 + 0.5)); }
};

template <class Context>
class CropStep final : public BasicStep<Context> {
 public:
  explicit CropStep(const Crop& crop) : box_(crop.box) {}

  void run(Frame& frame, Context& context) override {
    const Viewport viewport = frame.viewport();
    const Point from = viewport.to_pixels({box_.x0, box_.y0});
    const Point to = viewport.to_pixels({box_.x1, box_.y1});
    const CropSpan columns(from.x, to.x, viewport.size.width);
    const CropSpan rows(from.y, to.y, viewport.size.height);
    const Size size{columns.end - columns.begin, rows.end - rows.begin};

    const auto copy = [&](Plane source, Plane target, int subsampling) {
      context.for_each(target.size(), CopyWindow{source, target, columns.begin / subsampling,
                                                 rows.begin / subsampling});
    };
    const auto cropped = [&](const Picture& source) {
      Picture target = context.new_picture(source, size);
      copy(source.y, target.y, 1);
      copy(source.cb, target.cb, 2);
      copy(source.cr, target.cr, 2);
      return target;
    };

    frame.picture = cropped(frame.picture);
    if (frame.empty_scene) frame.empty_scene = cropped(*frame.empty_scene);
    if (frame.mask) {
      const OwnedPlane mask = context.new_plane(size);
      copy(frame.mask->plane, mask, 1);
      frame.mask->plane = mask;
    }
    frame.box = viewport.to_source(columns.begin, rows.begin, columns.end, rows.end);
  }

 private:
  Box box_;
};

}  // namespace cutwater
