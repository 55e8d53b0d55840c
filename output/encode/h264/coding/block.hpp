#pragma once

#include <bit>
#include <cstdlib>
#include <cstring>

#include "output/encode/h264/coding/warp.hpp"

/// Arithmetic on four samples at a time, and on 4x4 blocks of them.
namespace cutwater::h264 {

/// Four samples of a row, the leftmost in the lowest byte.
using SampleWord = std::uint32_t;

struct alignas(16) Block {
  SampleWord rows[4];
};

constexpr int lesser(int a, int b) { return a < b ? a : b; }
constexpr int greater(int a, int b) { return a > b ? a : b; }
constexpr int saturated(int value) { return lesser(greater(value, 0), 255); }

constexpr int sample(SampleWord four, int index) { return four >> 8 * index & 255; }
constexpr SampleWord repeated(int value) { return value * 0x01010101U; }
constexpr SampleWord pack(int a, int b, int c, int d) {
  return static_cast<SampleWord>(a) + b * 0x100U + c * 0x10000U + d * 0x1000000U;
}
constexpr Block flat_block(SampleWord row) { return {{row, row, row, row}}; }

/// Four signed factors for `dot`.
constexpr SampleWord weights(int a, int b, int c, int d) {
  return pack(a & 255, b & 255, c & 255, d & 255);
}

/// Rounds up.
constexpr SampleWord average(SampleWord a, SampleWord b) {
  return (a | b) - (((a ^ b) & 0xfefefefe) >> 1);
}

/// The samples that begin `offset`, from 0 to 4, into `left`.
constexpr SampleWord shifted(SampleWord left, SampleWord right, int offset) {
  return static_cast<SampleWord>((std::uint64_t{right} << 32 | left) >> 8 * offset);
}

CUTWATER_PORTABLE SampleWord pack_saturated(int a, int b, int c, int d) {
#ifdef __CUDA_ARCH__
  SampleWord four;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(four) : "r"(d), "r"(c));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(four) : "r"(b), "r"(a));
  return four;
#else
  return pack(saturated(a), saturated(b), saturated(c), saturated(d));
#endif
}

CUTWATER_PORTABLE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The number of the highest bit that is set, or -1.
CUTWATER_PORTABLE int highest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  int number;
  asm("bfind.u32 %0, %1;" : "=r"(number) : "r"(bits));
  return number;
#else
  return 31 - std::countl_zero(bits);
#endif
}

/// The even samples, each in one half of the word, where they have room to be added up.
constexpr SampleWord even_samples(SampleWord four) { return four & 0x00ff00ff; }
constexpr SampleWord odd_samples(SampleWord four) { return even_samples(four >> 8); }

/// On a GPU, `at` must be a multiple of 4.
CUTWATER_PORTABLE SampleWord load_word(const std::uint8_t* at) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const SampleWord*>(at);
#else
  SampleWord four;
  std::memcpy(&four, at, sizeof four);
  return four;
#endif
}

CUTWATER_PORTABLE void store_word(std::uint8_t* at, SampleWord four) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<SampleWord*>(at) = four;
#else
  std::memcpy(at, &four, sizeof four);
#endif
}

/// `N` blocks side by side.
template <int N>
struct Blocks {
  Block at[N];
};

/// Blocks at any offset into an aligned plane that the running pass does not write.
template <int N>
CUTWATER_PORTABLE Blocks<N> load_blocks(const std::uint8_t* plane, int offset, int stride) {
  Blocks<N> blocks;
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    CUTWATER_UNROLL
    for (int i = 0; i < N; ++i) {
#ifdef __CUDA_ARCH__
      const SampleWord* at =
          reinterpret_cast<const SampleWord*>(plane) + ((offset >> 2) + y * (stride >> 2));
      blocks.at[i].rows[y] = __funnelshift_r(__ldg(at + i), __ldg(at + i + 1), 8 * offset);
#else
      blocks.at[i].rows[y] = load_word(plane + offset + y * stride + 4 * i);
#endif
    }
  }
  return blocks;
}

CUTWATER_PORTABLE void store_block(std::uint8_t* at, int stride, const Block& block) {
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) store_word(at + y * stride, block.rows[y]);
}

/// `sum` plus the samples times their `weights`.
CUTWATER_PORTABLE int dot(SampleWord samples, SampleWord factors, int sum = 0) {
#ifdef __CUDA_ARCH__
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(factors));
#else
  CUTWATER_UNROLL
  for (int i = 0; i < 4; ++i) {
    sum += sample(samples, i) * static_cast<std::int8_t>(sample(factors, i));
  }
#endif
  return sum;
}

/// The weighted sum of the differences between two rows.
template <int A, int B, int C, int D>
CUTWATER_PORTABLE int dot_difference(SampleWord a, SampleWord b) {
#ifdef __CUDA_ARCH__
  return dot(b, weights(-A, -B, -C, -D), dot(a, weights(A, B, C, D)));
#else
  const auto at = [&](int i) { return sample(a, i) - sample(b, i); };
  return A * at(0) + B * at(1) + C * at(2) + D * at(3);
#endif
}

CUTWATER_PORTABLE int sum_of_differences(const Block& a, const Block& b) {
  int sum = 0;
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) sum += dot_difference<1, 1, 1, 1>(a.rows[y], b.rows[y]);
  return sum;
}

/// The sum of absolute differences.
CUTWATER_PORTABLE int sad(const Block& a, const Block& b) {
  int sum = 0;
#ifdef __CUDA_ARCH__
  for (int y = 0; y < 4; ++y) sum += __vsadu4(a.rows[y], b.rows[y]);
#else
  const auto* left = reinterpret_cast<const std::uint8_t*>(&a);
  const auto* right = reinterpret_cast<const std::uint8_t*>(&b);
  for (int i = 0; i < 16; ++i) sum += std::abs(left[i] - right[i]);
#endif
  return sum;
}

/// The sum of squared differences.
CUTWATER_PORTABLE int ssd(const Block& a, const Block& b) {
  unsigned sum = 0;
#ifdef __CUDA_ARCH__
  for (int y = 0; y < 4; ++y) {
    const SampleWord difference = __vabsdiffu4(a.rows[y], b.rows[y]);
    sum = __dp4a(difference, difference, sum);
  }
#else
  const auto* left = reinterpret_cast<const std::uint8_t*>(&a);
  const auto* right = reinterpret_cast<const std::uint8_t*>(&b);
  for (int i = 0; i < 16; ++i) sum += (left[i] - right[i]) * (left[i] - right[i]);
#endif
  return sum;
}

/// Half the absolute sum of the differences' Hadamard transform, which predicts bits better.
CUTWATER_PORTABLE int satd(const Block& a, const Block& b) {
  int rows[4][4];
  CUTWATER_UNROLL
  for (int y = 0; y < 4; ++y) {
    rows[y][0] = dot_difference<1, 1, 1, 1>(a.rows[y], b.rows[y]);
    rows[y][1] = dot_difference<1, 1, -1, -1>(a.rows[y], b.rows[y]);
    rows[y][2] = dot_difference<1, -1, -1, 1>(a.rows[y], b.rows[y]);
    rows[y][3] = dot_difference<1, -1, 1, -1>(a.rows[y], b.rows[y]);
  }
  int sum = 0;
  CUTWATER_UNROLL
  for (int x = 0; x < 4; ++x) {
    // |p + q| + |p - q| is twice the greater magnitude, which saves the last butterflies.
    sum += greater(std::abs(rows[0][x] + rows[1][x]), std::abs(rows[2][x] + rows[3][x])) +
           greater(std::abs(rows[0][x] - rows[1][x]), std::abs(rows[2][x] - rows[3][x]));
  }
  return sum;
}

}  // namespace cutwater::h264
