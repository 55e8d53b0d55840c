#pragma once

#include <functional>

#include "gpu/runtime/handles.hpp"

namespace cutwater::bench {

/// The GPU's time in microseconds for the work that `queue` puts on `stream`: the median of five
/// runs after one to warm up. The stream is kept busy while the host queues, so that the time
/// between CUDA events is the GPU's alone, unless `queue` itself waits for the GPU.
double gpu_microseconds(const gpu::Stream& stream, const std::function<void()>& queue);

/// Queues a kernel that does nothing but copy, which no filter can beat. All three arguments are
/// multiples of 16.
void queue_plain_copy(const void* from, void* to, std::size_t bytes, const gpu::Stream& stream);

}  // namespace cutwater::bench
