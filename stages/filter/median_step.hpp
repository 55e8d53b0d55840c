#pragma once

#include <vector>

#include "stages/filter/median.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// One plane to filter, with a window of more than one sample.
struct MedianJob {
  Plane from, to;
  Size window;
};

/// `filter` is the back end's own, and gets jobs that do not depend on each other.
template <class Context, void (*filter)(const std::vector<MedianJob>&, Context&)>
class MedianStep final : public BasicStep<Context> {
 public:
  explicit MedianStep(const Median& median) : median_(median) {}

  void run(Frame& frame, Context& context) override {
    if (median_.approximate) {
      pass({median_.size.width, 1}, frame.picture, context);
      pass({1, median_.size.height}, frame.picture, context);
    } else {
      pass(median_.size, frame.picture, context);
    }
  }

 private:
  void pass(Size window, Picture& picture, Context& context) const {
    if (window.area() == 1) return;
    const Picture source = picture;
    std::vector<MedianJob> jobs;
    const auto replace = [&](OwnedPlane Picture::* plane) {
      picture.*plane = context.new_plane((source.*plane).size());
      jobs.push_back({source.*plane, picture.*plane, window});
    };
    replace(&Picture::y);
    if (median_.planes == PlaneChoice::all) {
      replace(&Picture::cb);
      replace(&Picture::cr);
    }
    filter(jobs, context);
  }

  Median median_;
};

}  // namespace cutwater
