#pragma once

/// Marks a function that both back ends compile, so that both compute the same bytes.
#ifdef __CUDACC__
#define CUTWATER_PORTABLE __host__ __device__ __forceinline__
#else
#define CUTWATER_PORTABLE inline
#endif

namespace cutwater {

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

constexpr int round_up(int value, int step) { return divide_up(value, step) * step; }

/// std::clamp by value: device code cannot take a reference to a host constant.
constexpr int clamp(int value, int low, int high) {
  return value < low ? low : (value > high ? high : value);
}

}  // namespace cutwater
