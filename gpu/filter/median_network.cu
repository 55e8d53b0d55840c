#include <array>
#include <cstdint>
#include <utility>

#include "gpu/filter/median.hpp"
#include "gpu/filter/selection_network.cuh"
#include "gpu/filter/word_reader.cuh"

namespace cutwater::gpu {
namespace {

/// Two samples that are compared at once, each with its counterpart in another pair.
struct SamplePair {
  std::uint32_t bits;
};

#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900

// Ampere and Ada compare two halves in one instruction, but not two integers. A byte on its own
// is a subnormal half, and those are in the same order. `__hmin2` would be the same instruction,
// but its wrappers make this file much slower to compile.
__device__ SamplePair lesser(SamplePair a, SamplePair b) {
  asm("min.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
}
__device__ SamplePair greater(SamplePair a, SamplePair b) {
  asm("max.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
}
__device__ SamplePair odd_bytes(std::uint32_t word) { return {__byte_perm(word, 0, 0x4341)}; }
__device__ std::uint32_t interleave(SamplePair a, SamplePair b) {
  return __byte_perm(a.bits, b.bits, 0x6240);
}

#else

// A sample is the high byte of a 16-bit integer. The low byte only breaks ties, so it can stay.
__device__ SamplePair lesser(SamplePair a, SamplePair b) { return {__vminu2(a.bits, b.bits)}; }
__device__ SamplePair greater(SamplePair a, SamplePair b) { return {__vmaxu2(a.bits, b.bits)}; }
__device__ SamplePair odd_bytes(std::uint32_t word) { return {word}; }
__device__ std::uint32_t interleave(SamplePair a, SamplePair b) {
  return __byte_perm(a.bits, b.bits, 0x7351);
}

#endif

/// The samples `index` and `index` + 2 of the words.
template <std::size_t count>
__device__ SamplePair pair_at(const std::array<std::uint32_t, count>& words, int index) {
  const int start = index - 1;
  if (start % 4 == 0) return odd_bytes(words[start / 4]);
  return odd_bytes(__funnelshift_r(words[start / 4], words[start / 4 + 1], start % 4 * 8));
}

constexpr int block_width = 32;
constexpr int block_height = 4;
constexpr int max_area = 49;

/// A thread makes four columns of this many rows. Long rows would not fit in its registers.
constexpr int rows_per_thread(Size window) {
  if (window.width <= 7) return 8;
  return window.height == 1 ? 1 : 4;
}

template <int width, int height>
__global__ __launch_bounds__(block_width* block_height) void median_network(
    const __grid_constant__ Batch<MedianJob> batch) {
  constexpr int outputs = rows_per_thread({width, height});
  constexpr int margin = width / 2 / 4 + 1;  // In words, on either side.
  constexpr int start = 4 * margin - width / 2;

  const MedianJob& job = batch.mine();
  const int word = blockIdx.x * block_width + threadIdx.x;
  const int top = (blockIdx.y * block_height + threadIdx.y) * outputs;
  if (4 * word >= job.to.width || top >= job.to.height) return;

  // Each row's part of the windows of columns 0 and 2, and of columns 1 and 3, sorted.
  std::array<std::array<SamplePair, width>, outputs + height - 1> even_rows, odd_rows;
  const WordReader<2 * margin + 1> reader(job.from, word - margin);
#pragma unroll
  for (int row = 0; row < outputs + height - 1; ++row) {
    const auto words = reader.with_border(reader.fetch(top - height / 2 + row));
    std::array<SamplePair, width + 1> pairs;
#pragma unroll
    for (int i = 0; i <= width; ++i) pairs[i] = pair_at(words, start + i);
    const auto common = network::sort(network::slice<1, width - 1>(pairs));
    even_rows[row] = network::merge(common, std::array{pairs.front()});
    odd_rows[row] = network::merge(common, std::array{pairs.back()});
  }

  SamplePair even[outputs], odd[outputs];
  network::window_medians<height>(even_rows, even);
  network::window_medians<height>(odd_rows, odd);
#pragma unroll
  for (int row = 0; row < outputs; ++row) {
    auto* target = reinterpret_cast<std::uint32_t*>(job.to.row(top + row)) + word;
    if (top + row < job.to.height) *target = interleave(even[row], odd[row]);
  }
}

/// The odd sides from 1 to 31.
constexpr int sides = 16;

template <int index>
constexpr decltype(MedianKernel::function) network_for() {
  constexpr int width = index % sides * 2 + 1;
  constexpr int height = index / sides * 2 + 1;
  if constexpr (index > 0 && width * height <= max_area) {
    return median_network<width, height>;
  }
  return nullptr;
}

template <int... indices>
constexpr auto all_networks(std::integer_sequence<int, indices...> /*windows*/) {
  return std::array{network_for<indices>()...};
}

}  // namespace

std::optional<MedianKernel> median_network_kernel(Size window) {
  static const auto networks = all_networks(std::make_integer_sequence<int, sides * sides>{});
  const auto function = networks.at(window.height / 2 * sides + window.width / 2);
  if (function == nullptr) return std::nullopt;
  return MedianKernel{function,
                      {block_width, block_height},
                      {4 * block_width, block_height * rows_per_thread(window)}};
}

}  // namespace cutwater::gpu
