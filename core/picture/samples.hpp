#pragma once

#include <cstdint>
#include <cstring>

#include "core/picture/grid.hpp"

/// On the GPU, an unrolled loop keeps the arrays that it indexes in registers, and a loop that
/// rarely runs is better left small.
#ifdef __CUDA_ARCH__
#define CUTWATER_UNROLL _Pragma("unroll")
#define CUTWATER_NO_UNROLL _Pragma("unroll 1")
#else
#define CUTWATER_UNROLL
#define CUTWATER_NO_UNROLL
#endif

/// For a short loop that a CPU should vectorise. GCC would otherwise unroll it first, and then
/// fail.
#ifdef __CUDACC__
#define CUTWATER_VECTORIZE CUTWATER_UNROLL
#else
#define CUTWATER_VECTORIZE _Pragma("GCC unroll 1")
#endif

namespace cutwater {

/// N neighbouring samples of a row, which a GPU moves with one instruction. N is 4, 8 or 16,
/// or on a CPU up to 64.
template <int N>
struct Samples {
  std::uint8_t at[N];
};

/// The same bytes as whole words.
template <int N>
struct alignas(N < 16 ? N : 16) Words {
  std::uint32_t at[N / 4];
};

template <int N>
CUTWATER_PORTABLE Words<N> as_words(const Samples<N>& samples) {
  Words<N> words;
  memcpy(&words, &samples, N);
  return words;
}

template <int N>
CUTWATER_PORTABLE Samples<N> as_samples(const Words<N> words) {
  Samples<N> samples;
  memcpy(&samples, &words, N);
  return samples;
}

/// The samples that start at any `x`, with the border repeating the edge.
template <int N>
CUTWATER_PORTABLE Samples<N> gather(Plane plane, int x, int y) {
  Samples<N> samples;
  CUTWATER_UNROLL
  for (int i = 0; i < N; ++i) samples.at[i] = plane.clamped(x + i, y);
  return samples;
}

/// Inlined, this rare case would make a CPU move every byte alone in the common one too.
template <int N>
[[gnu::noinline]] Words<N> gather_words(Plane plane, int x, int y) {
  return as_words(gather<N>(plane, x, y));
}

/// The samples that start at `x`, a multiple of N, for code that works on four at a time. Those
/// past the row's end are undefined.
template <int N>
CUTWATER_PORTABLE Words<N> load_words(Plane plane, int x, int y) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const Words<N>*>(&plane.at(x, y));
#else
  // A decoder's planes in host memory need not be padded.
  if (x + N > plane.width) return gather_words<N>(plane, x, y);
  // Callers walk along several rows at once, which the processor's own prefetcher does not follow.
  constexpr int rows_ahead = 16;
  if (y + rows_ahead < plane.height) __builtin_prefetch(&plane.at(x, y + rows_ahead), 0, 2);
  Words<N> words;
  memcpy(&words, &plane.at(x, y), N);
  return words;
#endif
}

/// The same, as single samples.
template <int N>
CUTWATER_PORTABLE Samples<N> load(Plane plane, int x, int y) {
  return as_samples(load_words<N>(plane, x, y));
}

/// The same as `gather`, but with one load wherever that is possible.
template <int N>
CUTWATER_PORTABLE Samples<N> load_clamped(Plane plane, int x, int y) {
#ifdef __CUDA_ARCH__
  if (x % N != 0) return gather<N>(plane, x, y);
#endif
  if (x < 0 || x + N > plane.width) return gather<N>(plane, x, y);
  return load<N>(plane, x, clamp(y, 0, plane.height - 1));
}

/// Writes samples that start at `x`, a multiple of N, to a plane that cutwater allocated.
template <int N>
CUTWATER_PORTABLE void store(Plane plane, int x, int y, const Words<N>& words) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Words<N>*>(&plane.at(x, y)) = words;
#else
  memcpy(&plane.at(x, y), &words, N);
#endif
}

template <int N>
CUTWATER_PORTABLE void store(Plane plane, int x, int y, const Samples<N>& samples) {
  store(plane, x, y, as_words(samples));
}

/// How many tiles of `width` by `height` cover `size`.
constexpr Size tiles(Size size, int width, int height = 1) {
  return {divide_up(size.width, width), divide_up(size.height, height)};
}

}  // namespace cutwater
