#pragma once

#include <algorithm>

#include "gpu/filter/linear/tile.cuh"
#include "stages/filter/linear_filter.hpp"

/// A separable kernel, as one band matrix along the rows and one down the columns.
///
/// A warp walks down 16 columns of the tile. The rows of the first product are pixels and its lines
/// are rows of the picture, so a thread ends up with samples of two columns, which is how the
/// second product wants them. The row sums never leave their registers.
namespace cutwater::gpu::linear {

template <class Round>
struct Separable {
  PlanePair planes;
  const BlockShare* bands;  ///< The row's digits, the most significant first, then the column's.
  Round round;
  int kernel_height;
  int row_shift;
};

constexpr int separable_blocks(Size kernel) {
  return blocks_for(std::max(kernel.width, kernel.height));
}

inline int separable_digits(const LinearFilter::Passes& passes) {
  return passes.row_shift > 0 ? 2 : std::max(digits_in(passes.row), digits_in(passes.column));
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
  const auto append = [&](const Weights& weights, auto weight_index) {
    for (int place = separable_digits(*filter.passes) - 1; place >= 0; --place) {
      append_band(table, weights, place, blocks, weight_index);
    }
  };
  append(filter.passes->row, along_row);
  append(filter.passes->column, down_column);
  return table;
}

/// A thread's share of the bands of one pass.
template <int blocks, int digits>
struct PassBands {
  BlockShare of_digit[digits][blocks];

  __device__ explicit PassBands(const BlockShare*& next) {
#pragma unroll
    for (auto& band : of_digit) load_band(band, next);
  }
};

/// A thread's share of the row sums in one column, as samples for the second product: the high and
/// the low bytes of four rows from each step of 16.
template <int steps>
struct ColumnSums {
  unsigned high[steps];
  unsigned low[steps];
};

/// Fills in one step of a thread's two columns. `corner` is where its first samples lie.
template <int blocks, int digits, int steps, class Source>
__device__ void sum_rows(ColumnSums<steps> (&columns)[2], int step,
                         const PassBands<blocks, digits>& bands, const Source& source, int corner,
                         int shift) {
  unsigned pairs[2][2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    unsigned samples[blocks];
#pragma unroll
    for (int i = 0; i < blocks; ++i) {
      samples[i] =
          source.word(corner + source.offset(i * block_side, step * block_side + 8 * half));
    }
    Product sums = {};
    multiply_add(sums, bands.of_digit[0], samples);
    if constexpr (digits == 2) {
      shift_digit(sums, 1 << shift >> 1);
      multiply_add(sums, bands.of_digit[1], samples);
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int dropped = digits == 2 ? shift : 0;
      pairs[i][half] = __byte_perm(sums[i][0] >> dropped, sums[i][1] >> dropped, 0x5140);
    }
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    columns[i].low[step] = __byte_perm(pairs[i][0], pairs[i][1], 0x5410);
    columns[i].high[step] = __byte_perm(pairs[i][0], pairs[i][1], 0x7632);
  }
}

/// Long multiplication of the weights' digits by the row sums' two bytes, from step `first` on.
template <int blocks, int digits, int steps>
__device__ void sum_column(Product& sums, const PassBands<blocks, digits>& bands,
                           const ColumnSums<steps>& column, int first) {
#pragma unroll
  for (const auto& band : bands.of_digit) {
    multiply_add<std::int8_t>(sums, band, column.high + first);
    shift_digit(sums);
    multiply_add(sums, band, column.low + first);
  }
}

template <int blocks, int digits, class Round>
__global__ void __launch_bounds__(tile_threads)
    separable_kernel(const __grid_constant__ Batch<Separable<Round>> batch) {
  constexpr int steps = tile_height / block_side + blocks - 1;
  __shared__ SourceTile<steps * block_side> source;
  __shared__ TargetTile target;
  const Separable<Round>& job = batch.mine();
  const int lane = threadIdx.x % warp_size;
  const BlockShare* bands = job.bands + lane;
  const PassBands<blocks, digits> along_row(bands);
  const PassBands<blocks, digits> down_column(bands);
  source.load(job.planes, job.kernel_height);

  const LaneIndex index(lane);
  const int x = threadIdx.x / warp_size * block_side + 4 * index.member;
  const int corner = source.offset(x - lead_of(blocks), index.group);
  const int first = target.offset(x, index.group);
  const Round round = job.round;

  ColumnSums<steps> columns[2];
#pragma unroll
  for (int step = 0; step < steps; ++step) {
    sum_rows(columns, step, along_row, source, corner, job.row_shift);
    const int ready = step - (blocks - 1);
    if (ready < 0) continue;

    Product left = {};
    Product right = {};
    sum_column(left, down_column, columns[0], ready);
    sum_column(right, down_column, columns[1], ready);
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
