#include "core/stages/linear_step.hpp"
#include "gpu/linear/general.cuh"
#include "gpu/linear/separable.cuh"
#include "gpu/linear/three_by_three.cuh"

namespace cutwater::gpu {
namespace linear {
namespace {

template <class Round>
struct Roundings {
  Round luma, chroma;

  Round operator[](Component component) const { return component == Component::y ? luma : chroma; }
};

/// A frame's planes do not depend on each other.
Order order_of(Component component) {
  return component == Component::y ? Order::after : Order::alongside;
}

struct ByteWeights {
  FixedRounding round;
  unsigned rows[3];

  __device__ int operator()(const Neighbourhood& samples) const {
    return round(
        samples.add_row(2, rows[2], samples.add_row(1, rows[1], samples.add_row(0, rows[0]))));
  }
};

/// A 3x3 kernel whose weights are bytes.
struct SmallFilter {
  Kernel<std::int64_t> kernel;
  Roundings<FixedRounding> roundings;

  static bool suits(const LinearFilter& filter) {
    return filter.kernel.size == Size{3, 3} && digits_in(filter.kernel.weights) == 1 &&
           (!filter.passes || filter.passes->row_shift == 0);
  }

  void apply(Plane from, Plane to, Component component, Context& context) const {
    const auto row = [&](int y) {
      return pack_weights(kernel.at(0, y), kernel.at(1, y), kernel.at(2, y), 0);
    };
    filter_three_by_three(context, PlanePair::of(from, to),
                          ByteWeights{roundings[component], {row(0), row(1), row(2)}},
                          order_of(component));
  }
};

/// Any other kernel, on the tensor cores.
template <class Round>
class BandFilter {
 public:
  BandFilter(LinearFilter filter, const Roundings<Round>& roundings)
      : filter_(std::move(filter)),
        roundings_(roundings),
        digits_(digits_in(filter_.kernel.weights)) {}

  void apply(Plane from, Plane to, Component component, Context& context) {
    if (!bands_) {
      bands_ =
          context.upload(filter_.passes ? separable_bands(filter_) : general_bands(filter_.kernel));
    }
    const Size size = filter_.kernel.size;
    const PlanePair planes = PlanePair::of(from, to);
    const auto launch = [&]<class Job>(void (*kernel)(Batch<Job>), int detail) {
      context.launch(kernel, tile_shape(planes),
                     Job{planes, bands_.get(), roundings_[component], size.height, detail},
                     order_of(component));
    };
    if (filter_.passes) {
      launch(separable_blocks(size) == 2 ? separable_kernel<2, Round> : separable_kernel<3, Round>,
             filter_.passes->row_shift);
    } else {
      launch(blocks_for(size.width) == 2 ? general_kernel<2, Round> : general_kernel<3, Round>,
             digits_);
    }
  }

 private:
  LinearFilter filter_;
  Roundings<Round> roundings_;
  int digits_;
  std::shared_ptr<const BlockShare> bands_;
};

std::unique_ptr<Step> quickest_step(const LinearFilter& filter, PlaneChoice planes) {
  const auto luma = FixedRounding::matching(filter.luma, filter.max_sum);
  const auto chroma = FixedRounding::matching(filter.chroma, filter.max_sum);
  if (!luma || !chroma) {
    return linear_step<Context>(BandFilter<Rounding>(filter, {filter.luma, filter.chroma}), planes);
  }
  if (SmallFilter::suits(filter)) {
    return linear_step<Context>(SmallFilter{filter.kernel, {*luma, *chroma}}, planes);
  }
  return linear_step<Context>(BandFilter<FixedRounding>(filter, {*luma, *chroma}), planes);
}

}  // namespace
}  // namespace linear

template <>
std::unique_ptr<Step> make_step(const Convolve& settings) {
  return linear::quickest_step(LinearFilter::of(settings), settings.planes);
}

}  // namespace cutwater::gpu
