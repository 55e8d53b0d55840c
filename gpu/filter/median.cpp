#include "gpu/filter/median.hpp"

#include "gpu/engine/context.hpp"

namespace cutwater::gpu {
namespace {

void filter(const std::vector<MedianJob>& jobs, Context& context) {
  Order order = Order::after;
  for (const MedianJob& job : jobs) {
    const auto network = median_network_kernel(job.window);
    const auto [function, block, tile] = network ? *network : median_histogram_kernel(job.window);
    const dim3 grid(divide_up(job.to.width, tile.width), divide_up(job.to.height, tile.height));
    context.launch(function, {grid, block}, job, order);
    order = Order::alongside;
  }
}

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Median& settings) {
  return std::make_unique<MedianStep<Context, filter>>(settings);
}

}  // namespace cutwater::gpu
