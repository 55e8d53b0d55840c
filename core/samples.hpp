#pragma once

#include <cstdint>
#include <cstring>

#include "core/grid.hpp"

/// Unrolls a loop on the GPU, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define CUTWATER_UNROLL _Pragma("unroll")
#else
#define CUTWATER_UNROLL
#endif

namespace cutwater {

/// N neighbouring samples of a row, which a GPU moves with one instruction. N is 4, 8 or 16.
template <int N>
struct Samples {
  std::uint8_t at[N];
};

/// The same bytes as whole words.
template <int N>
struct alignas(N) Words {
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

/// The samples from `x`, a multiple of N, on. Those past the row's end mean nothing.
template <int N>
CUTWATER_PORTABLE Samples<N> load(Plane plane, int x, int y) {
#ifdef __CUDA_ARCH__
  return as_samples(*reinterpret_cast<const Words<N>*>(&plane.at(x, y)));
#else
  Samples<N> samples;
  // A decoder's planes in host memory need not be padded.
  if (x + N <= plane.width) {
    memcpy(&samples, &plane.at(x, y), N);
  } else {
    for (int i = 0; i < N; ++i) samples.at[i] = plane.clamped(x + i, y);
  }
  return samples;
#endif
}

/// Writes from `x`, a multiple of N, on, to a plane that cutwater allocated.
template <int N>
CUTWATER_PORTABLE void store(Plane plane, int x, int y, const Samples<N>& samples) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Words<N>*>(&plane.at(x, y)) = as_words(samples);
#else
  memcpy(&plane.at(x, y), &samples, N);
#endif
}

/// How many tiles of `width` by `height` cover `size`.
constexpr Size tiles(Size size, int width, int height = 1) {
  return {divide_up(size.width, width), divide_up(size.height, height)};
}

}  // namespace cutwater
