#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/linear/planes.cuh"

/// Correlation on the integer tensor cores.
///
/// Sliding weights along a line of samples is multiplying the line by a band matrix, each of whose
/// rows holds the weights one place further on. For 16 results that matrix has 16 rows, and 32
/// columns for up to 17 weights or 48 for up to 33: two or three `blocks` of 16x16. One instruction
/// multiplies a block by 16 samples of each of 8 lines. Its operands are bytes, so larger weights
/// are split into signed base-256 digits, each with a matrix of its own.
namespace cutwater::gpu::linear {

inline constexpr int warp_size = 32;
inline constexpr int block_side = 16;

constexpr int blocks_for(int weights) { return weights <= block_side + 1 ? 2 : 3; }

/// How far left of its first result a band along a row starts.
constexpr int lead_of(int blocks) { return (blocks - 1) * block_side / 2; }

/// A thread's place in the operands of its warp. Of a block, it holds columns 4 * member to
/// 4 * member + 3 of rows `group` and `group + 8`. Of the samples, it holds those four of line
/// `group`. Of the product, it holds those two rows of lines 2 * member and 2 * member + 1.
struct Seat {
  int group, member;

  constexpr explicit Seat(int lane) : group(lane / 4), member(lane % 4) {}
};

/// A thread's share of a block.
using BlockShare = uint2;

/// A thread's share of a product, by row and line.
using Product = int[2][2];

/// Adds a block times samples, which are bytes of type `Sample`.
template <class Sample = std::uint8_t>
__device__ void multiply_add(Product& sums, BlockShare block, unsigned samples) {
#if __CUDA_ARCH__ >= 800
#define CUTWATER_MMA(type)                                                     \
  asm("mma.sync.aligned.m16n8k16.row.col.s32.s8." type                         \
      ".s32 {%0, %1, %2, %3}, {%4, %5}, {%6},"                                 \
      " {%0, %1, %2, %3};"                                                     \
      : "+r"(sums[0][0]), "+r"(sums[0][1]), "+r"(sums[1][0]), "+r"(sums[1][1]) \
      : "r"(block.x), "r"(block.y), "r"(samples))
#else
#define CUTWATER_MMA(type)                                                                   \
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8." type                                        \
      ".s32 {%0, %1}, {%4}, {%6}, {%0, %1};"                                                 \
      "mma.sync.aligned.m8n8k16.row.col.s32.s8." type ".s32 {%2, %3}, {%5}, {%6}, {%2, %3};" \
      : "+&r"(sums[0][0]), "+&r"(sums[0][1]), "+r"(sums[1][0]), "+r"(sums[1][1])             \
      : "r"(block.x), "r"(block.y), "r"(samples))
#endif
  if constexpr (std::is_signed_v<Sample>) {
    CUTWATER_MMA("s8");
  } else {
    CUTWATER_MMA("u8");
  }
#undef CUTWATER_MMA
}

/// Makes room for the products of the next digit. Overflow on the way cancels out in the end.
__device__ inline void shift_digit(Product& sums) {
#pragma unroll
  for (auto& row : sums) {
#pragma unroll
    for (int& sum : row) sum = static_cast<int>(static_cast<unsigned>(sum) << 8);
  }
}

/// Digit `place`, from -128 to 127, counted from the least significant.
constexpr int digit_of(std::int64_t weight, int place) {
  for (; place > 0; --place) weight = (weight + 128) >> 8;
  return static_cast<std::int8_t>(weight);
}

constexpr int digits_in(std::int64_t weight) {
  int digits = 1;
  while ((weight = (weight + 128) >> 8) != 0) ++digits;
  return digits;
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
      const Seat seat(lane);
      const int column = block * block_side + 4 * seat.member;
      table.push_back({four(seat.group, column), four(seat.group + 8, column)});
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
