#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "gpu/filter/linear/planes.cuh"

/// Correlation on the integer tensor cores.
///
/// Sliding weights along a line of samples is multiplying the line by a band matrix, each of whose
/// rows holds the weights one place further on. For 16 results that matrix has 16 rows, and 32
/// columns for up to 17 weights or 48 for up to 33: two or three `blocks` of 16x16. A warp
/// multiplies it by the samples of 8 lines at once. The operands are bytes, so larger weights are
/// split into signed base-256 digits, each with a matrix of its own.
namespace cutwater::gpu::linear {

inline constexpr int warp_size = 32;
inline constexpr int block_side = 16;

constexpr int blocks_for(int weights) { return weights <= block_side + 1 ? 2 : 3; }

/// How far left of its first result a band along a row starts.
constexpr int lead_of(int blocks) { return (blocks - 1) * block_side / 2; }

/// A thread's place in the operands of its warp. Of a block, it holds columns 4 * member to
/// 4 * member + 3 of rows `group` and `group + 8`. Of the samples, it holds those four of line
/// `group`. Of the product, it holds those two rows of lines 2 * member and 2 * member + 1.
struct LaneIndex {
  int group, member;

  constexpr explicit LaneIndex(int lane) : group(lane / 4), member(lane % 4) {}
};

/// A thread's share of a block.
using BlockShare = uint2;

/// A thread's share of a product, by row and line.
using Product = int[2][2];

/// The instruction `shape` on signed weights and on samples of type `Sample`.
#define CUTWATER_MMA(shape, operands, ...)                                         \
  if constexpr (std::is_signed_v<Sample>) {                                        \
    asm("mma.sync.aligned." shape ".row.col.s32.s8.s8.s32 " operands __VA_ARGS__); \
  } else {                                                                         \
    asm("mma.sync.aligned." shape ".row.col.s32.s8.u8.s32 " operands __VA_ARGS__); \
  }

/// Adds a band times its samples: a word of four bytes for each block.
template <class Sample = std::uint8_t, int blocks>
__device__ void multiply_add(Product& sums, const BlockShare (&band)[blocks],
                             const unsigned* samples) {
  auto& [upper, lower] = sums;
  // clang-format off
  // NOLINTBEGIN(bugprone-branch-clone): it does not see the difference between two instructions.
#if __CUDA_ARCH__ >= 800
  CUTWATER_MMA("m16n8k32", "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};",
               : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
               : "r"(band[0].x), "r"(band[0].y), "r"(band[1].x), "r"(band[1].y),
                 "r"(samples[0]), "r"(samples[1]))
  if constexpr (blocks == 3) {
    CUTWATER_MMA("m16n8k16", "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};",
                 : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
                 : "r"(band[2].x), "r"(band[2].y), "r"(samples[2]))
  }
#else
  // Turing takes half a block at a time.
#pragma unroll
  for (int i = 0; i < blocks; ++i) {
    CUTWATER_MMA("m8n8k16", "{%0, %1}, {%2}, {%3}, {%0, %1};",
                 : "+r"(upper[0]), "+r"(upper[1]) : "r"(band[i].x), "r"(samples[i]))
    CUTWATER_MMA("m8n8k16", "{%0, %1}, {%2}, {%3}, {%0, %1};",
                 : "+r"(lower[0]), "+r"(lower[1]) : "r"(band[i].y), "r"(samples[i]))
  }
#endif
  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

#undef CUTWATER_MMA

/// Makes room for the products of the next digit. Overflow on the way cancels out in the end.
__device__ inline void shift_digit(Product& sums, unsigned plus = 0) {
#pragma unroll
  for (auto& row : sums) {
#pragma unroll
    for (int& sum : row) sum = static_cast<int>(static_cast<unsigned>(sum) * 256 + plus);
  }
}

/// Digit `place`, from -128 to 127, counted from the least significant.
constexpr int digit_of(std::int64_t weight, int place) {
  for (; place > 0; --place) weight = (weight + 128) >> 8;
  return static_cast<std::int8_t>(weight);
}

inline int digits_in(std::span<const std::int64_t> weights) {
  int most = 1;
  for (std::int64_t weight : weights) {
    for (int digits = 1; weight != 0; weight = (weight + 128) >> 8) most = std::max(most, digits++);
  }
  return most;
}

/// Appends the band matrix of one digit of `weights`, block by block and thread by thread.
/// `weight_index(row, column)` says which weight stands there, if it is in range.
template <class WeightIndex>
void append_band(std::vector<BlockShare>& table, std::span<const std::int64_t> weights, int place,
                 int blocks, WeightIndex weight_index) {
  const auto four = [&](int row, int first) {
    const auto entry = [&](int column) {
      const int index = weight_index(row, column);
      return index >= 0 && index < std::ssize(weights) ? digit_of(weights[index], place) : 0;
    };
    return pack_weights(entry(first), entry(first + 1), entry(first + 2), entry(first + 3));
  };
  for (int block = 0; block < blocks; ++block) {
    for (int lane = 0; lane < warp_size; ++lane) {
      const LaneIndex index(lane);
      const int column = block * block_side + 4 * index.member;
      table.push_back({four(index.group, column), four(index.group + 8, column)});
    }
  }
}

/// Reads the next band of a table from `append_band`. `next` starts at the thread's lane.
template <int blocks>
__device__ void load_band(BlockShare (&band)[blocks], const BlockShare*& next) {
#pragma unroll
  for (BlockShare& block : band) {
    block = __ldg(next);
    next += warp_size;
  }
}

}  // namespace cutwater::gpu::linear
