#pragma once

#include <array>
#include <cstdint>

#include "core/picture/grid.hpp"

namespace cutwater::gpu {

/// Reads the same few words of any row of a plane, with the border repeating the edge. What the
/// border does to each word is worked out once, so that reading takes no branch.
template <int count>
class WordReader {
 public:
  using Words = std::array<std::uint32_t, count>;

  /// Word `first` holds the samples from column 4 x `first`, which may lie outside the plane.
  __device__ WordReader(const Plane& plane, int first)
      : last_row_(plane.height - 1), row_words_(plane.stride / 4) {
    const int last = (plane.width - 1) / 4;
    const unsigned edge = 0x1111 * ((plane.width - 1) % 4);
    const unsigned beyond_edge = 0xfff0U << 4 * ((plane.width - 1) % 4);
    const unsigned last_bytes = (0x3210 & ~beyond_edge) | (edge & beyond_edge);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int word = first + i;
      columns_[i] = reinterpret_cast<const std::uint32_t*>(plane.data) + clamp(word, 0, last);
      bytes_[i] = word < 0 ? 0x0000 : (word < last ? 0x3210 : (word == last ? last_bytes : edge));
    }
  }

  /// Starts the loads. Nothing waits for them before `with_border`.
  __device__ Words fetch(int y) const {
    const unsigned row = max(min(y, last_row_), 0) * row_words_;
    Words words;
#pragma unroll
    for (int i = 0; i < count; ++i) words[i] = __ldg(columns_[i] + row);
    return words;
  }

  __device__ Words with_border(Words fetched) const {
#pragma unroll
    for (int i = 0; i < count; ++i) fetched[i] = __byte_perm(fetched[i], 0, bytes_[i]);
    return fetched;
  }

 private:
  int last_row_;
  int row_words_;
  std::array<const std::uint32_t*, count> columns_;
  std::array<unsigned, count> bytes_;  ///< Selectors for `__byte_perm`.
};

}  // namespace cutwater::gpu
