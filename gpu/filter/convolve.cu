#include <array>

#include "gpu/filter/linear/general.cuh"
#include "gpu/filter/linear/separable.cuh"
#include "gpu/filter/linear/three_by_three.cuh"
#include "stages/filter/gaussian.hpp"
#include "stages/filter/linear_step.hpp"

namespace cutwater::gpu {
namespace linear {
namespace {

template <class Round>
struct Roundings {
  Round luma, chroma;

  Round operator[](ColorComponent component) const {
    return component == ColorComponent::y ? luma : chroma;
  }
};

/// A frame's planes do not depend on each other.
Order order_of(ColorComponent component) {
  return component == ColorComponent::y ? Order::after : Order::alongside;
}

template <int digits, class Round>
struct SmallWeights {
  Round round;
  unsigned rows[digits][3];  ///< The most significant digit first.

  __device__ int operator()(const Neighbourhood& samples) const {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 3 * digits; ++i) {
      if (i == 3) sum *= 256;
      sum = samples.add_row(i % 3, rows[i / 3][i % 3], sum);
    }
    return round(sum);
  }
};

/// A 3x3 kernel whose weights have one or two digits.
template <int digits, class Round>
struct SmallFilter {
  Kernel<std::int64_t> kernel;
  Roundings<Round> roundings;

  void apply(Plane from, Plane to, ColorComponent component, Context& context) const {
    SmallWeights<digits, Round> weights{roundings[component]};
    for (int i = 0; i < 3 * digits; ++i) {
      const auto digit = [&](int x) { return digit_of(kernel.at(x, i % 3), digits - 1 - i / 3); };
      weights.rows[i / 3][i % 3] = pack_weights(digit(0), digit(1), digit(2), 0);
    }
    filter_three_by_three(context, PlanePair::of(from, to), weights, order_of(component));
  }
};

/// Any other kernel, on the tensor cores.
template <class Round>
class BandFilter {
 public:
  BandFilter(LinearFilter filter, const Roundings<Round>& roundings)
      : filter_(std::move(filter)),
        roundings_(roundings),
        digits_(filter_.passes ? separable_digits(*filter_.passes)
                               : digits_in(filter_.kernel.weights)) {}

  void apply(Plane from, Plane to, ColorComponent component, Context& context) {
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
      constexpr std::array kernels{
          std::array{separable_kernel<2, 1, Round>, separable_kernel<2, 2, Round>},
          std::array{separable_kernel<3, 1, Round>, separable_kernel<3, 2, Round>}};
      launch(kernels[separable_blocks(size) - 2][digits_ - 1], filter_.passes->row_shift);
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

/// Nothing if `Round` cannot round this filter's sums.
template <class Round>
std::unique_ptr<Step> narrow_step(const LinearFilter& filter, PlaneChoice planes) {
  const auto luma = Round::matching(filter.luma, filter.max_sum);
  const auto chroma = Round::matching(filter.chroma, filter.max_sum);
  if (!luma || !chroma) return nullptr;

  const Roundings<Round> roundings{*luma, *chroma};
  const auto step = [&](auto work) { return linear_step<Context>(std::move(work), planes); };
  if (filter.kernel.size == Size{3, 3}) {
    const int digits = digits_in(filter.kernel.weights);
    if (digits == 1) return step(SmallFilter<1, Round>{filter.kernel, roundings});
    if (digits == 2) return step(SmallFilter<2, Round>{filter.kernel, roundings});
  }
  return step(BandFilter<Round>(filter, roundings));
}

std::unique_ptr<Step> quickest_step(const LinearFilter& filter, PlaneChoice planes) {
  if (auto step = narrow_step<ShiftRounding>(filter, planes)) return step;
  if (auto step = narrow_step<FixedRounding>(filter, planes)) return step;
  return linear_step<Context>(BandFilter<Rounding>(filter, {filter.luma, filter.chroma}), planes);
}

}  // namespace
}  // namespace linear

template <>
std::unique_ptr<Step> make_step(const Convolve& settings) {
  return linear::quickest_step(LinearFilter::of(settings), settings.planes);
}

template <>
std::unique_ptr<Step> make_step(const Gaussian& settings) {
  return make_step(settings.as_convolve());
}

}  // namespace cutwater::gpu
