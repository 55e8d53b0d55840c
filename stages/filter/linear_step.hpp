#pragma once

#include "stages/filter/linear_filter.hpp"
#include "stages/step.hpp"

namespace cutwater {

enum class ColorComponent { y, cb, cr };

/// `convolve` or `gaussian`. `Filter::apply(from, to, component, context)` is the back end's work
/// on one plane.
template <class Context, class Filter>
class LinearStep final : public BasicStep<Context> {
 public:
  LinearStep(Filter filter, PlaneChoice planes) : filter_(std::move(filter)), planes_(planes) {}

  void run(Frame& frame, Context& context) override {
    replace(frame.picture.y, ColorComponent::y, context);
    if (planes_ == PlaneChoice::luma) return;
    replace(frame.picture.cb, ColorComponent::cb, context);
    replace(frame.picture.cr, ColorComponent::cr, context);
  }

 private:
  void replace(OwnedPlane& plane, ColorComponent component, Context& context) {
    const OwnedPlane filtered = context.new_plane(plane.size());
    filter_.apply(plane, filtered, component, context);
    plane = filtered;
  }

  Filter filter_;
  PlaneChoice planes_;
};

template <class Context, class Filter>
std::unique_ptr<BasicStep<Context>> linear_step(Filter filter, PlaneChoice planes) {
  return std::make_unique<LinearStep<Context, Filter>>(std::move(filter), planes);
}

}  // namespace cutwater
