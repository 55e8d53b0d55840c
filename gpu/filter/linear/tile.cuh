#pragma once

#include <cuda_pipeline_primitives.h>

#include "gpu/filter/linear/band.cuh"

/// The part of a plane that a thread block filters, staged in shared memory both ways, so that
/// global memory sees only whole runs.
namespace cutwater::gpu::linear {

inline constexpr int tile_width = 128;
inline constexpr int tile_height = 64;
inline constexpr int tile_threads = 256;

inline Shape tile_shape(const PlanePair& planes) {
  return {grid_of(planes, {tile_width, tile_height}), dim3(tile_threads)};
}

/// The tile with a run to either side, and the rows above and below that the kernel reaches.
template <int max_rows>
class SourceTile {
 public:
  /// Where a sample lies. `y` counts from the first row loaded, `x` from the tile's left edge. The
  /// skew puts 8 rows in different banks, whether they are adjacent or 4 apart. Offsets add up as
  /// long as one of the two rows is a multiple of 4.
  static constexpr int offset(int x, int y) { return y * pitch + (y >> 2) * run_length + x; }

  /// Four samples.
  __device__ unsigned word(int at) const {
    return *reinterpret_cast<const unsigned*>(bytes_ + run_length + at);
  }

  /// All threads call it. Further rows stay unset, and may only meet weights of 0.
  __device__ void load(const PlanePair& planes, int kernel_height) {
    constexpr int runs_across = pitch / run_length;
    constexpr int rows_at_once = tile_threads / runs_across / 4 * 4;
    const int column = threadIdx.x % runs_across * run_length;
    const int first_row = threadIdx.x / runs_across;
    const int rows = first_row < rows_at_once ? tile_height + kernel_height - 1 : 0;
    const int x = blockIdx.x * tile_width - run_length + column;
    const int y = blockIdx.y * tile_height - kernel_height / 2 + first_row;
    const auto run = [&](int row) {
      return reinterpret_cast<uint4*>(bytes_ + offset(column, first_row) + offset(0, row));
    };

#pragma unroll
    for (int row = 0; row < max_rows; row += rows_at_once) {
      if (first_row + row >= rows) break;
      __pipeline_memcpy_async(run(row), planes.source_run(x, y + row), run_length);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    if (planes.crosses_edge(x)) {
#pragma unroll 1
      for (int row = 0; first_row + row < rows; row += rows_at_once) {
        *run(row) = planes.repeat_edges(*run(row), x);
      }
    }
    __syncthreads();
  }

 private:
  static constexpr int pitch = tile_width + 2 * run_length;

  alignas(uint4) std::uint8_t bytes_[max_rows * pitch + max_rows / 4 * run_length];
};

class TargetTile {
 public:
  /// The skew puts rows in different banks, whether they are adjacent or 8 apart. Offsets add up
  /// as long as the rows' remainders by 8 do.
  static constexpr int offset(int x, int y) { return y * pitch + (y >> 3) * run_length + x; }

  template <class Samples>
  __device__ void put(int at, Samples samples) {
    *reinterpret_cast<Samples*>(bytes_ + at) = samples;
  }

  /// All threads call it.
  __device__ void store(const PlanePair& planes) const {
    constexpr int runs_across = tile_width / run_length;
    const int column = threadIdx.x % runs_across * run_length;
    __syncthreads();
#pragma unroll
    for (int first = 0; first < tile_height; first += tile_threads / runs_across) {
      const int row = first + threadIdx.x / runs_across;
      planes.store_run(blockIdx.x * tile_width + column, blockIdx.y * tile_height + row,
                       *reinterpret_cast<const uint4*>(bytes_ + offset(column, row)));
    }
  }

 private:
  static constexpr int pitch = tile_width + run_length;

  alignas(uint4) std::uint8_t bytes_[tile_height * pitch + tile_height / 8 * run_length];
};

}  // namespace cutwater::gpu::linear
