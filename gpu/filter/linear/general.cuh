#pragma once

#include <type_traits>

#include "gpu/filter/linear/tile.cuh"
#include "stages/filter/linear_filter.hpp"

/// Any kernel, as one band matrix for each of its rows.
///
/// A warp makes 32x32 results: two stretches of 16 columns, and 8 lines of the product that lie 4
/// rows apart. Each thread so works on 4 adjacent rows, and a row of samples that it has read from
/// shared memory serves all four of them as the kernel's rows go by.
namespace cutwater::gpu::linear {

inline constexpr int warp_side = 32;
inline constexpr int stretches = warp_side / block_side;
inline constexpr int adjacent_rows = 4;

template <class Round>
struct General {
  PlanePair planes;
  const BlockShare* bands;  ///< By digit, the most significant first, and by row of the kernel.
  Round round;
  int kernel_height;
  int digits;
};

inline std::vector<BlockShare> general_bands(const Kernel<std::int64_t>& kernel) {
  const int width = kernel.size.width;
  const int blocks = blocks_for(width);
  // A thread's two rows of the product are adjacent pixels.
  const auto weight_index = [&](int row, int column) {
    const int x = 2 * (row % 8) + row / 8;
    return column - lead_of(blocks) - x + width / 2;
  };
  std::vector<BlockShare> table;
  for (int place = digits_in(kernel.weights) - 1; place >= 0; --place) {
    for (int y = 0; y < kernel.size.height; ++y) {
      const auto weights = std::span(kernel.weights).subspan(y * width, width);
      append_band(table, weights, place, blocks, weight_index);
    }
  }
  return table;
}

using GeneralSource = SourceTile<tile_height + 32>;

/// A `Product` for each of a thread's rows and stretches.
template <class Sum>
using Patch = Sum[adjacent_rows][stretches][2][2];

/// Adds the products of one digit. `corner` is where the thread's first samples lie.
template <int blocks>
__device__ void add_digit(Patch<int>& patch, const GeneralSource& source, int corner,
                          const BlockShare*& bands, int kernel_height) {
  unsigned window[adjacent_rows][stretches + blocks - 1];
  const auto read_row = [&](int row) {
#pragma unroll
    for (int i = 0; i < stretches + blocks - 1; ++i) {
      window[row % adjacent_rows][i] = source.word(corner + source.offset(i * block_side, row));
    }
  };
#pragma unroll
  for (int row = 0; row < adjacent_rows - 1; ++row) read_row(row);

  for (;; corner += source.offset(0, adjacent_rows)) {
#pragma unroll
    for (int turn = 0; turn < adjacent_rows; ++turn) {
      BlockShare band[blocks];
      load_band(band, bands);
      read_row(turn + adjacent_rows - 1);
#pragma unroll
      for (int i = 0; i < adjacent_rows * stretches; ++i) {
        const int row = i / stretches;
        const int stretch = i % stretches;
        multiply_add(patch[row][stretch], band, window[(turn + row) % adjacent_rows] + stretch);
      }
      // The height is odd.
      if (turn % 2 == 0 && turn + 1 == kernel_height) return;
    }
    kernel_height -= adjacent_rows;
  }
}

/// Calls `visit(row, stretch, line)` for each pair of adjacent pixels in a thread's patch.
template <class Visit>
__device__ void for_each_pair(Visit visit) {
#pragma unroll
  for (int i = 0; i < adjacent_rows * stretches * 2; ++i) {
    visit(i / (2 * stretches), i / 2 % stretches, i % 2);
  }
}

/// Sums that fit the tensor cores' 32 bits add up in place, by Horner's rule.
template <class AddDigit>
__device__ void add_digits(Patch<int>& sums, int digits, AddDigit add) {
  while (true) {
    add(sums);
    if (--digits == 0) return;
#pragma unroll
    for (int i = 0; i < adjacent_rows * stretches; ++i) {
      shift_digit(sums[i / stretches][i % stretches]);
    }
  }
}

/// Of larger sums, each digit's part still does.
template <class AddDigit>
__device__ void add_digits(Patch<std::int64_t>& sums, int digits, AddDigit add) {
  while (digits-- > 0) {
    Patch<int> part = {};
    add(part);
    for_each_pair([&](int row, int stretch, int line) {
#pragma unroll
      for (int pixel = 0; pixel < 2; ++pixel) {
        std::int64_t& sum = sums[row][stretch][pixel][line];
        sum = sum * 256 + part[row][stretch][pixel][line];
      }
    });
  }
}

template <int blocks, class Round>
__global__ void __launch_bounds__(tile_threads)
    general_kernel(const __grid_constant__ Batch<General<Round>> batch) {
  __shared__ GeneralSource source;
  __shared__ TargetTile target;
  const General<Round>& job = batch.mine();
  source.load(job.planes, job.kernel_height);

  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const LaneIndex index(lane);
  const int left = warp % (tile_width / warp_side) * warp_side;
  const int top = warp / (tile_width / warp_side) * warp_side;
  const int corner =
      source.offset(left - lead_of(blocks) + 4 * index.member, top + adjacent_rows * index.group);

  const BlockShare* bands = job.bands + lane;
  Patch<std::conditional_t<std::is_same_v<Round, Rounding>, std::int64_t, int>> totals = {};
  add_digits(totals, job.digits, [&](Patch<int>& sums) {
    add_digit<blocks>(sums, source, corner, bands, job.kernel_height);
  });

  const Round round = job.round;
  const int first = target.offset(left + 2 * index.group, top + 2 * adjacent_rows * index.member);
  for_each_pair([&](int row, int stretch, int line) {
    const auto& sums = totals[row][stretch];
    const auto pair = pack_samples(round(sums[0][line]), round(sums[1][line]));
    target.put(first + target.offset(stretch * block_side, line * adjacent_rows + row),
               static_cast<std::uint16_t>(pair));
  });
  target.store(job.planes);
}

}  // namespace cutwater::gpu::linear
