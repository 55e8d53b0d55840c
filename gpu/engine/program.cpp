#include "gpu/engine/program.hpp"

namespace cutwater::gpu {

void Program::add_launch(const void* kernel, const Shape& shape, std::span<const std::byte> params,
                         Order order) {
  const bool joins_last = order == Order::alongside && !passes.empty() && !passes.back().cut &&
                          passes.back().stage == stage;
  if (!joins_last) passes.push_back({.stage = stage});
  passes.back().launches.push_back({kernel, shape, {params.begin(), params.end()}});
}

void Program::add_time(std::string_view timed_stage, Duration duration) {
  // A stage that was resumed counts once.
  if (times.empty() || times.back().stage != timed_stage) times.push_back({timed_stage, {}});
  times.back().duration += duration;
}

}  // namespace cutwater::gpu
