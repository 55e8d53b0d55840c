#pragma once

#include <cstdint>

#include "gpu/cut/workspace.cuh"

namespace cutwater::gpu::cut {

/// Two 16-bit numbers that one instruction works on.
using Pair = std::uint32_t;

constexpr Pair pair_of(int low, int high) { return (low & 0xffff) | Pair(high) << 16; }

/// Reverses the upper 16 bits, which folds or unfolds them.
__device__ inline Bits fold(Bits bits) { return __byte_perm(bits, __brev(bits), 0x5410); }

/// A number for each pixel of a row or column, folded in the middle: pair i holds pixel i in its
/// low half and pixel 31 - i in its high half. Every loop over one is unrolled, which keeps it in
/// registers.
struct alignas(16) Folded {
  Pair pairs[half_side];

  __device__ Pair& operator[](int i) { return pairs[i]; }
  __device__ Pair operator[](int i) const { return pairs[i]; }

  /// `pair_at(i)` gives pair i.
  template <class PairAt>
  __device__ static Folded of(PairAt pair_at) {
    Folded folded;
#pragma unroll
    for (int i = 0; i < half_side; ++i) folded[i] = pair_at(i);
    return folded;
  }

  __device__ static Folded load(const SavedPairs& saved) {
    return of([&](int i) { return saved[i][lane()]; });
  }

  __device__ void save(SavedPairs& saved) const {
#pragma unroll
    for (int i = 0; i < half_side; ++i) saved[i][lane()] = pairs[i];
  }

  /// The pixels whose number is above 0, or below it.
  __device__ Bits positive() const {
    return pixels([](Pair pair) { return __vimin_s16x2_relu(pair, pair_of(1, 1)); });
  }
  __device__ Bits negative() const {
    return pixels([](Pair pair) { return pair >> 15 & pair_of(1, 1); });
  }

 private:
  template <class Test>
  __device__ Bits pixels(Test test) const {
    Bits bits = 0;
#pragma unroll
    for (int i = 0; i < half_side; ++i) bits += test(pairs[i]) << i;
    return fold(bits);
  }
};

/// A line's pixels as masks for its pairs.
class FoldedBits {
 public:
  __device__ explicit FoldedBits(Bits pixels) : bits_(fold(pixels)) {}

  /// All ones in the halves of pair i whose pixel is among them.
  __device__ Pair operator[](int i) const {
    Pair mask;  // Unlike `__byte_perm`, the instruction can spread a byte's sign.
    asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(mask) : "r"(bits_ << (15 - i)));
    return mask;
  }

 private:
  Bits bits_;
};

/// A tile's excess, in its warp's shared memory, where lanes can walk rows or columns.
class ExcessTile {
 public:
  __device__ std::int16_t& at(int x, int y) {
    return rows_[y][x < half_side ? 2 * x : 2 * (last - x) + 1];
  }

  /// This lane's row or column.
  __device__ Folded row() const { return *reinterpret_cast<const Folded*>(rows_[lane()]); }
  __device__ void set_row(const Folded& row) { *reinterpret_cast<Folded*>(rows_[lane()]) = row; }

  __device__ Folded column() {
    return Folded::of([&](int y) {
      return __byte_perm(std::uint16_t(at(lane(), y)), std::uint16_t(at(lane(), last - y)), 0x5410);
    });
  }
  __device__ void set_column(const Folded& column) {
#pragma unroll
    for (int y = 0; y < half_side; ++y) {
      at(lane(), y) = static_cast<std::int16_t>(column[y]);
      at(lane(), last - y) = static_cast<std::int16_t>(column[y] >> 16);
    }
  }

 private:
  /// The padding keeps the wide accesses of neighbouring lanes in different banks.
  alignas(Folded) std::int16_t rows_[tile_side][tile_side + 8];
};

}  // namespace cutwater::gpu::cut
