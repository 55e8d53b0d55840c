#pragma once

#include <cmath>

#include "stages/common/each_plane.hpp"
#include "stages/resize/crop.hpp"
#include "stages/step.hpp"

namespace cutwater {

struct CopyWindow {
  static constexpr int width = 16;

  Plane from, to;
  int left, top;

  CUTWATER_PORTABLE void operator()(int column, int y) const {
    store(to, column * width, y, load_clamped<width>(from, left + column * width, top + y));
  }
};

/// The pixels that a crop keeps along one axis: never none, and starting on a chroma sample.
struct CropSpan {
  int begin, end;

  CropSpan(double from, double to, int extent)
      : begin(clamp(nearest_even(from), 0, (extent - 1) / 2 * 2)),
        end(clamp(std::max(nearest_even(to), begin + 2), 0, extent)) {}

 private:
  static int nearest_even(double pixels) {
    return 2 * static_cast<int>(std::floor(pixels / 2 + 0.5));
  }
};

/// What a crop keeps of a picture.
struct CropWindow {
  int left, top;
  Viewport viewport;
};

inline CropWindow crop_window(const Viewport& viewport, const Box& box) {
  const Point from = viewport.to_pixels({box.x0, box.y0});
  const Point to = viewport.to_pixels({box.x1, box.y1});
  const CropSpan columns(from.x, to.x, viewport.size.width);
  const CropSpan rows(from.y, to.y, viewport.size.height);
  return {columns.begin,
          rows.begin,
          {{columns.end - columns.begin, rows.end - rows.begin},
           viewport.to_source(columns.begin, rows.begin, columns.end, rows.end)}};
}

template <class Context>
class CropStep final : public BasicStep<Context> {
 public:
  explicit CropStep(const Crop& crop) : box_(crop.box) {}

  void run(Frame& frame, Context& context) override {
    const CropWindow window = crop_window(frame.viewport(), box_);
    const Size size = window.viewport.size;
    const int left = window.left;
    const int top = window.top;
    const auto cropped = [&](const Picture& source) {
      Picture target = context.new_picture(source, size);
      for_each_plane(context, CopyWindow{source.y, target.y, left, top},
                     CopyWindow{source.cb, target.cb, left / 2, top / 2},
                     CopyWindow{source.cr, target.cr, left / 2, top / 2});
      return target;
    };

    frame.picture = cropped(frame.picture);
    if (frame.empty_scene) frame.empty_scene = cropped(*frame.empty_scene);
    if (frame.mask) {
      const OwnedPlane mask = context.new_plane(size);
      context.for_each(tiles(size, CopyWindow::width),
                       CopyWindow{frame.mask->plane, mask, left, top});
      frame.mask->plane = mask;
    }
    frame.box = window.viewport.box;
  }

 private:
  Box box_;
};

}  // namespace cutwater
