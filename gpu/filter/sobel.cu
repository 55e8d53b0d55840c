#include "gpu/filter/linear/three_by_three.cuh"
#include "stages/filter/sobel_step.hpp"

namespace cutwater::gpu {
namespace {

using linear::pack_weights;

template <Sobel::Norm norm>
struct Edges {
  static void find(Plane from, Plane to, Context& context) {
    linear::filter_three_by_three(context, linear::PlanePair::of(from, to), Edges{}, Order::after);
  }

  __device__ int operator()(const linear::Neighbourhood& samples) const {
    int gx = samples.add_row(0, pack_weights(-1, 0, 1, 0));
    gx = samples.add_row(1, pack_weights(-2, 0, 2, 0), gx);
    gx = samples.add_row(2, pack_weights(-1, 0, 1, 0), gx);
    int gy = samples.add_row(0, pack_weights(-1, -2, -1, 0));
    gy = samples.add_row(2, pack_weights(1, 2, 1, 0), gy);
    return edge_strength<norm>(gx, gy);
  }
};

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Sobel& settings) {
  return std::make_unique<SobelStep<Context, Edges>>(settings);
}

}  // namespace cutwater::gpu
