#pragma once

#include <algorithm>

#include "core/stages/linear_filter.hpp"
#include "gpu/linear/tile.cuh"

/// A separable kernel, as one band matrix along the rows and one down the columns.
///
/// A warp walks down 16 columns of the tile. The rows of the first product are pixels and its lines
/// are rows of the picture, so a thread ends up with samples of two columns, which is how the
/// second product wants them. The row sums never leave their registers.
namespace cutwater::gpu::linear {

template <class Round>
struct Separable {
  PlanePair planes;
  const BlockShare* bands;  ///< The row's high and low digit, then the column's.
  Round round;
  int kernel_height;
  int row_shift;
};

constexpr int separable_blocks(Size kernel) {
  return blocks_for(std::max(kernel.width, kernel.height));
}

inline std::vector<BlockShare> separable_bands(const LinearFilter& filter) {
  const int blocks = separable_blocks(filter.kernel.size);
  // This order of pixels leaves each thread with four adjacent ones after the second product.
  const auto along_row = [&](int row, int column) {
    const int x = 4 * (row % 8 / 2) + 2 * (row / 8) + row % 2;
    return column - lead_of(blocks) - x + filter.kernel.size.width / 2;
  };
  // Of 16 rows, the first product leaves a thread two in the upper half and two in the lower.
  const auto down_column = [](int row, int column) {
    const int member = column % block_side / 4;
    const int y = column / block_side * block_side + 8 * (column % 4 / 2) + 2 * member + column % 2;
    return y - row;
  };
  std::vector<BlockShare> table;
  for (const int place : {1, 0}) append_band(table, filter.passes->row, place, blocks, along_row);
  for (const int place : {1, 0}) {
    append_band(table, filter.passes->column, place, blocks, down_column);
  }
  return table;
}

template <int blocks>
struct TwoDigitBand {
  BlockShare high[blocks];
  BlockShare low[blocks];

  __device__ explicit TwoDigitBand(const BlockShare*& next) {
    load_band(high, next);
    load_band(low, next);
  }
};

/// A thread's share of 16x16 row sums, as samples for the second product: the high and the low
/// bytes of four rows, in each of two columns.
struct RowSums {
  unsigned high[2];
  unsigned low[2];
};

/// `corner` is where the thread's first samples lie.
template <int blocks, class Source>
__device__ RowSums sum_rows(const TwoDigitBand<blocks>& band, const Source& source, int corner,
                            int shift) {
  unsigned pairs[2][2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int rounding = 1 << shift >> 1;
    Product high = {};
    Product low = {{rounding, rounding}, {rounding, rounding}};
#pragma unroll
    for (int block = 0; block < blocks; ++block) {
      const unsigned samples = source.word(corner + source.offset(block * block_side, 8 * half));
      multiply_add(high, band.high[block], samples);
      multiply_add(low, band.low[block], samples);
    }
#pragma unroll
    for (int column = 0; column < 2; ++column) {
      const auto sum = [&](int row) {
        return (high[column][row] * 256 + low[column][row]) >> shift;
      };
      pairs[column][half] = __byte_perm(sum(0), sum(1), 0x5140);
    }
  }
  RowSums sums;
#pragma unroll
  for (int column = 0; column < 2; ++column) {
    sums.low[column] = __byte_perm(pairs[column][0], pairs[column][1], 0x5410);
    sums.high[column] = __byte_perm(pairs[column][0], pairs[column][1], 0x7632);
  }
  return sums;
}

/// Multiplies two-digit weights by two-byte row sums, the long way.
template <int blocks>
__device__ void sum_column(Product& sums, const TwoDigitBand<blocks>& band, const RowSums* rows,
                           int column) {
#pragma unroll
  for (int i = 0; i < blocks; ++i)
    multiply_add<std::int8_t>(sums, band.high[i], rows[i].high[column]);
  shift_digit(sums);
#pragma unroll
  for (int i = 0; i < blocks; ++i) {
    multiply_add<std::int8_t>(sums, band.low[i], rows[i].high[column]);
    multiply_add(sums, band.high[i], rows[i].low[column]);
  }
  shift_digit(sums);
#pragma unroll
  for (int i = 0; i < blocks; ++i) multiply_add(sums, band.low[i], rows[i].low[column]);
}

template <int blocks, class Round>
__global__ void __launch_bounds__(tile_threads)
    separable_kernel(const __grid_constant__ Batch<Separable<Round>> batch) {
  constexpr int steps = tile_height / block_side + blocks - 1;
  __shared__ SourceTile<steps * block_side> source;
  __shared__ TargetTile target;
  const Separable<Round>& job = batch.mine();
  source.load(job.planes, job.kernel_height);

  const int lane = threadIdx.x % warp_size;
  const Seat seat(lane);
  const int x = threadIdx.x / warp_size * block_side + 4 * seat.member;
  const int corner = source.offset(x - lead_of(blocks), seat.group);
  const int first = target.offset(x, seat.group);
  const BlockShare* bands = job.bands + lane;
  const TwoDigitBand<blocks> along_row(bands);
  const TwoDigitBand<blocks> down_column(bands);
  const Round round = job.round;

  RowSums rows[steps];
#pragma unroll
  for (int step = 0; step < steps; ++step) {
    rows[step] =
        sum_rows(along_row, source, corner + source.offset(0, step * block_side), job.row_shift);
    const int ready = step - (blocks - 1);
    if (ready < 0) continue;

    Product left = {};
    Product right = {};
    sum_column(left, down_column, rows + ready, 0);
    sum_column(right, down_column, rows + ready, 1);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      target.put(first + target.offset(0, ready * block_side + 8 * half),
                 pack_samples({round(left[half][0]), round(left[half][1]), round(right[half][0]),
                               round(right[half][1])}));
    }
  }
  target.store(job.planes);
}

}  // namespace cutwater::gpu::linear
