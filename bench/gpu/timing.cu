#include <algorithm>
#include <array>

#include "bench/gpu/timing.hpp"
#include "gpu/runtime/check.hpp"

namespace cutwater::bench {
namespace {

/// Roughly; only the head start goes by it.
constexpr int cycles_per_microsecond = 2000;

__global__ void idle_kernel(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__global__ void copy_kernel(const uint4* __restrict__ from, uint4* __restrict__ to,
                            unsigned count) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) to[index] = from[index];
}

/// While it lives, waiting for the GPU spins. The daemon's threads sleep, but NPP's median waits
/// inside each call, and would be charged for waking up.
class SpinningWaits {
 public:
  SpinningWaits() {
    gpu::check(cudaGetDeviceFlags(&before_), "read the GPU's flags");
    gpu::check(cudaSetDeviceFlags(cudaDeviceScheduleSpin), "set the GPU's flags");
  }
  SpinningWaits(const SpinningWaits&) = delete;
  SpinningWaits& operator=(const SpinningWaits&) = delete;
  ~SpinningWaits() {
    gpu::check_quietly(cudaSetDeviceFlags(before_ & cudaDeviceScheduleMask), "set the GPU's flags");
  }

 private:
  unsigned before_ = 0;
};

}  // namespace

double gpu_microseconds(const gpu::Stream& stream, const std::function<void()>& queue) {
  const SpinningWaits spinning;
  const auto before = Clock::now();
  queue();
  const auto queueing = std::chrono::ceil<std::chrono::microseconds>(Clock::now() - before).count();
  const auto head_start = std::clamp<long long>(3 * queueing, 200, 4000);

  gpu::CudaEvent start(stream.device());
  gpu::CudaEvent end(stream.device());
  std::array<Duration, 5> times{};
  for (Duration& time : times) {
    idle_kernel<<<1, 1, 0, stream.get()>>>(head_start * cycles_per_microsecond);
    gpu::check(cudaGetLastError(), "launch a kernel");
    start.record(stream);
    queue();
    end.record(stream);
    end.synchronize();
    time = end.since(start);
  }
  std::sort(times.begin(), times.end());
  return std::chrono::duration<double, std::micro>(times[times.size() / 2]).count();
}

void queue_plain_copy(const void* from, void* to, std::size_t bytes, const gpu::Stream& stream) {
  constexpr unsigned threads = 256;
  const auto count = static_cast<unsigned>(bytes / sizeof(uint4));
  copy_kernel<<<(count + threads - 1) / threads, threads, 0, stream.get()>>>(
      static_cast<const uint4*>(from), static_cast<uint4*>(to), count);
  gpu::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace cutwater::bench
