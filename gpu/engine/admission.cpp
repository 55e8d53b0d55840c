#include "gpu/engine/admission.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::gpu {
namespace {

/// More than the largest picture needs for a graph cut.
constexpr std::size_t plenty = std::size_t{8} << 30;
/// Freeing a trial's memory holds the whole GPU up for a moment.
constexpr std::chrono::seconds trial_interval{2};

/// Changes that need no other buffers, such as a new zone or weight, must skip the trial, since a
/// trial cannot reuse the buffers that the camera already has.
bool needs_other_buffers(const Stages& before, const Stages& after) {
  const auto written =
      std::views::filter([](const Stage& stage) { return !properties_of(stage).implicit; });
  const auto same_buffers = [](const Stage& a, const Stage& b) {
    return properties_of(a).memory_depends_on_settings ? a == b : a.index() == b.index();
  };
  return !std::ranges::equal(before | written, after | written, same_buffers);
}

}  // namespace

std::unique_ptr<BufferPool> Admission::admit(Size size, const std::shared_ptr<const Stages>& stages,
                                             BufferPool& shared, int device) {
  if (size != size_ || (stages != stages_ && needs_other_buffers(*stages_, *stages))) *this = {};
  size_ = size;
  stages_ = stages;
  if (passed_) return nullptr;
  if (Clock::now() < next_trial_) refuse();
  if (spare_bytes() > plenty) return nullptr;

  shared.acquire(0);  // A pool frees the sizes that are out of use only when it is called.
  return std::make_unique<BufferPool>(
      [this, allocate = device_allocator(device)](std::size_t bytes) {
        if (bytes <= spare_bytes()) return allocate(bytes);
        next_trial_ = Clock::now() + trial_interval;
        refuse();
      });
}

void Admission::refuse() const {
  throw Error(fmt::format("a {}x{} picture and its stages do not fit in the GPU's free memory",
                          size_.width, size_.height));
}

}  // namespace cutwater::gpu
