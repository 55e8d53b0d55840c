#pragma once

#include "stages/segment/model.hpp"

namespace cutwater {

struct ThresholdCosts {
  Plane luma;
  int level;
  GraphWriter writer;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const PairedRun pixels(luma, run * run_length, y);
    writer.write_run(run * run_length, y, [&](int i) {
      return PixelCosts{pixels[i] - level, magnitude(pixels.step_right(i)),
                        magnitude(pixels.step_down(i))};
    });
  }
};

/// What is brighter than a level is foreground.
template <class Context>
class ThresholdModel final : public MaskModel<Context> {
 public:
  explicit ThresholdModel(int level) : level_(level) {}

  void segment(Segmentation<Context>& job, Frame& /*frame*/) override {
    job.cut(ThresholdCosts{job.picture.y, level_, job.writer});
  }

 private:
  int level_;
};

}  // namespace cutwater
