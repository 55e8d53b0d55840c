#pragma once

#include "gpu/filter/linear/planes.cuh"

/// Filters of a 3x3 neighbourhood, in registers alone and so at nearly the speed of a copy.
namespace cutwater::gpu::linear {

/// The 3x3 samples around one. Each word holds four samples of a row, which also serve the next
/// pixel: the neighbourhood starts at byte `skip`, 0 or 1.
struct Neighbourhood {
  unsigned rows[3];
  int skip;

  /// `sum` plus one row times three weights from `pack_weights`.
  __device__ int add_row(int row, unsigned weights, int sum = 0) const {
    asm("dp4a.u32.s32 %0, %1, %2, %3;"
        : "=r"(sum)
        : "r"(rows[row]), "r"(weights << 8 * skip), "r"(sum));
    return sum;
  }
};

/// `op(Neighbourhood)` gives a sample, which need not be saturated.
template <class Op>
struct ThreeByThree {
  static constexpr int rows_per_thread = 4;
  static constexpr Size threads{32, 4};

  PlanePair planes;
  Op op;
};

/// A run with the sample before it and the sample after it.
struct FlankedRun {
  unsigned before;
  uint4 run;
  unsigned after;

  /// The four samples around pixels `2 * pair` and `2 * pair + 1`.
  __device__ unsigned around(int pair) const {
    const unsigned words[] = {before, run.x, run.y, run.z, run.w, after};
    const int word = (pair + 1) / 2;
    if (pair == 0) return __byte_perm(before, run.x, 0x6540);
    return __byte_perm(words[word], words[word + 1], pair % 2 == 0 ? 0x6543 : 0x4321);
  }
};

template <class Op>
__device__ uint4 filter_run(const FlankedRun* rows, const Op& op) {
  unsigned words[4];
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    int samples[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int pair = 2 * word + i / 2;
      samples[i] = op({{rows[0].around(pair), rows[1].around(pair), rows[2].around(pair)}, i % 2});
    }
    words[word] = pack_samples(samples);
  }
  return {words[0], words[1], words[2], words[3]};
}

template <class Op>
__global__ void three_by_three_kernel(const __grid_constant__ Batch<ThreeByThree<Op>> batch) {
  constexpr int height = ThreeByThree<Op>::rows_per_thread;
  const auto [planes, op] = batch.mine();
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * run_length;
  const int y = (blockIdx.y * blockDim.y + threadIdx.y) * height;
  if (x >= planes.width || y >= planes.height) return;

  FlankedRun rows[height + 2];
#pragma unroll
  for (int j = 0; j < height + 2; ++j) {
    const std::uint8_t* row = planes.from + planes.row_offset(y + j - 1);
    rows[j].run = __ldg(planes.source_run(x, y + j - 1));
    rows[j].before = __ldg(row + max(x - 1, 0));
    rows[j].after = __ldg(row + min(x + run_length, planes.width - 1));
  }
  if (planes.crosses_edge(x)) {
#pragma unroll
    for (FlankedRun& row : rows) row.run = planes.repeat_edges(row.run, x);
  }
#pragma unroll
  for (int j = 0; j < height; ++j) planes.store_run(x, y + j, filter_run(rows + j, op));
}

template <class Op>
void filter_three_by_three(Context& context, const PlanePair& planes, const Op& op, Order order) {
  using Params = ThreeByThree<Op>;
  constexpr Size threads = Params::threads;
  const Size tile{threads.width * run_length, threads.height * Params::rows_per_thread};
  context.launch(three_by_three_kernel<Op>,
                 {grid_of(planes, tile), dim3(threads.width, threads.height)}, Params{planes, op},
                 order);
}

}  // namespace cutwater::gpu::linear
