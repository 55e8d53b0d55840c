#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>

#include "gpu/filter/median.hpp"
#include "gpu/filter/word_reader.cuh"

namespace cutwater::gpu {
namespace {

/// The histograms of one warp take 34 KiB, so a block is no more than that.
constexpr int threads = 32;
constexpr int groups = 16;
constexpr int group_bins = 16;

/// The histograms of the windows of a few neighbouring columns, for each thread of a block.
///
/// A bin is one word with a `Count` for each column, so one addition enters a sample into all the
/// windows that hold it. A thread has a bank of shared memory to itself and never waits for
/// another. It adds with atomics only because those need no result, unlike a load before a store.
template <class Count>
struct Histograms {
  static constexpr int columns = 4 / sizeof(Count);
  static constexpr int count_bits = 8 * sizeof(Count);
  static constexpr std::uint32_t full_count = std::numeric_limits<Count>::max();
  static constexpr std::uint32_t one_each = 0xffffffff / full_count;

  std::uint32_t group_counts[groups][threads];
  Count bin_counts[groups * group_bins][threads][columns];

  __device__ std::uint32_t* bin(unsigned sample) {
    return reinterpret_cast<std::uint32_t*>(bin_counts[sample][threadIdx.x]);
  }

  __device__ void clear() {
    for (auto& group : group_counts) group[threadIdx.x] = 0;
#pragma unroll 16
    for (int sample = 0; sample < groups * group_bins; ++sample) std::memset(bin(sample), 0, 4);
  }

  /// Adds or removes the row whose first window starts `shift` bits into the words.
  template <int width, int sign, std::size_t count>
  __device__ void count_row(const std::array<std::uint32_t, count>& words, int shift) {
#pragma unroll
    for (int i = 0; i < width + columns - 1; ++i) {
      const int first_column = std::max(i - width + 1, 0);
      const int last_column = std::min(i, columns - 1);
      const std::uint32_t windows = (one_each << first_column * count_bits) &
                                    (one_each >> (columns - 1 - last_column) * count_bits);
      const std::uint32_t change = sign > 0 ? windows : 0 - windows;
      const std::uint32_t word =
          __funnelshift_r(words[i / 4], words[std::min<int>(i / 4 + 1, count - 1)], shift);
      const std::uint32_t word_groups = word >> 4 & 0x0f0f0f0f;
      atomicAdd(bin(__byte_perm(word, 0, 0x4440 + i % 4)), change);
      atomicAdd(&group_counts[__byte_perm(word_groups, 0, 0x4440 + i % 4)][threadIdx.x], change);
    }
  }

  /// Each column's `rank`th smallest sample, counted from 1, as a byte. It takes the same steps
  /// whatever the picture: through the groups for all columns at once, then through one group each.
  __device__ std::uint32_t select(int rank) const {
    // Running totals start here, so that their top bit comes on when they reach the rank.
    constexpr int reached = 1 << (count_bits - 1);
    std::uint32_t totals = one_each * (reached - rank);
    std::uint32_t totals_before = totals;
    std::uint32_t groups_before = 0;
#pragma unroll
    for (int group = 0; group < groups - 1; ++group) {
      const std::uint32_t counts = group_counts[group][threadIdx.x];
      totals += counts;
      const std::uint32_t short_of_rank = ~totals >> (count_bits - 1) & one_each;
      groups_before += short_of_rank;
      totals_before += counts & short_of_rank * full_count;
    }

    std::uint32_t samples = 0;
#pragma unroll
    for (int column = 0; column < columns; ++column) {
      const unsigned first = (groups_before >> column * count_bits & full_count) * group_bins;
      std::uint32_t surplus = (totals_before >> column * count_bits & full_count) - reached;
      unsigned sample = first;
#pragma unroll
      for (int i = 0; i < group_bins - 1; ++i) {
        surplus += bin_counts[first + i][threadIdx.x][column];
        sample += surplus >> 31;
      }
      samples |= sample << 8 * column;
    }
    return samples;
  }
};

/// Long enough that filling the first window costs little, short enough to spread one frame widely.
constexpr int strip_rows(int window_height) { return window_height < 17 ? 40 : 60; }

/// Each thread slides its windows down a strip: a row enters, the medians are read, a row leaves.
template <class Count, int width>
__global__ __launch_bounds__(threads) void median_histogram(
    const __grid_constant__ Batch<MedianJob> batch) {
  constexpr int columns = Histograms<Count>::columns;
  __shared__ Histograms<Count> histograms;

  const auto [from, to, window] = batch.mine();
  const int x = (blockIdx.x * threads + threadIdx.x) * columns;
  if (x >= to.width) return;
  const int top = blockIdx.y * strip_rows(window.height);
  const int bottom = std::min(top + strip_rows(window.height), to.height);
  const int reach = window.height / 2;
  const int rank = (width * window.height + 1) / 2;

  const int left = x - width / 2;
  const int shift = (left & 3) * 8;
  const WordReader<divide_up(3 + width + columns - 1, 4)> reader(from, left >> 2);

  auto ahead = reader.fetch(top - reach);
  histograms.clear();
  for (int y = top - 2 * reach; y < bottom; ++y) {
    // Few warps fit beside their histograms, so each hides its own loads behind its work.
    const auto entering = reader.with_border(ahead);
    ahead = reader.fetch(y + reach + 1);
    const auto leaving = reader.fetch(y - reach);
    histograms.template count_row<width, 1>(entering, shift);
    if (y < top) continue;
    const std::uint32_t medians = histograms.select(rank);
    if constexpr (columns == 4) {
      *reinterpret_cast<std::uint32_t*>(&to.at(x, y)) = medians;
    } else {
      *reinterpret_cast<std::uint16_t*>(&to.at(x, y)) = medians;
    }
    histograms.template count_row<width, -1>(reader.with_border(leaving), shift);
  }
}

/// Instantiates the odd widths from `width` to 31.
template <class Count, int width>
MedianKernel kernel_from_width(Size window) {
  if constexpr (width < 31) {
    if (window.width > width) return kernel_from_width<Count, width + 2>(window);
  }
  return {median_histogram<Count, width>,
          threads,
          {threads * Histograms<Count>::columns, strip_rows(window.height)}};
}

}  // namespace

MedianKernel median_histogram_kernel(Size window) {
  // No window of fewer than 9 columns has more samples than a byte can count.
  return window.area() <= 255 ? kernel_from_width<std::uint8_t, 3>(window)
                              : kernel_from_width<std::uint16_t, 9>(window);
}

}  // namespace cutwater::gpu
