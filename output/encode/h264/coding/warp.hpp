#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/portable.hpp"

// Arrays stay in registers only if the loops over them are unrolled.
#if defined(__CUDA_ARCH__)
#define CUTWATER_UNROLL _Pragma("unroll")
#define CUTWATER_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define CUTWATER_UNROLL
#define CUTWATER_KEEP_LOOP
#else
#define CUTWATER_UNROLL _Pragma("GCC unroll 16")
#define CUTWATER_KEEP_LOOP
#endif

/// Code for 32 lanes that work on one macroblock. A GPU runs them side by side, and a CPU one after
/// the other. Each of these functions takes a function of the lane's number.
///
/// The code between the calls must be the same for all lanes, and may write only local variables.
/// Within a call, no lane may read what another writes.
namespace cutwater::h264::warp {

inline constexpr int size = 32;

#ifdef __CUDA_ARCH__

inline constexpr unsigned all_lanes = 0xffffffff;

/// Blocks are `size` threads wide.
CUTWATER_PORTABLE int own_lane() { return threadIdx.x; }

/// A variable of which each lane has, and sees, only its own.
template <class T>
struct PerLane {
  T value;
  CUTWATER_PORTABLE T& operator[](int) { return value; }
  CUTWATER_PORTABLE const T& operator[](int) const { return value; }
};

template <class F>
CUTWATER_PORTABLE void each(F work) {
  __syncwarp();
  work(own_lane());
  __syncwarp();
}

template <class F>
CUTWATER_PORTABLE std::uint32_t sum(F term) {
  std::uint32_t value = term(own_lane());
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  for (int step = 1; step < size; step *= 2) value += __shfl_xor_sync(all_lanes, value, step);
  return value;
#endif
}

template <class F>
CUTWATER_PORTABLE int least(F term) {
  int value = term(own_lane());
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  for (int step = 1; step < size; step *= 2) {
    value = min(value, __shfl_xor_sync(all_lanes, value, step));
  }
  return value;
#endif
}

/// Joins the values of the lanes whose numbers differ only in `bits`, and gives each the result.
template <class Join>
CUTWATER_PORTABLE void join_across(int bits, PerLane<int>& values, Join join) {
  CUTWATER_UNROLL
  for (int step = 1; step < size; step *= 2) {
    if ((bits & step) == 0) continue;
    values.value = join(values.value, __shfl_xor_sync(all_lanes, values.value, step));
  }
}

/// Replaces each lane's value by that of the lane that it names.
template <class F>
CUTWATER_PORTABLE void shuffle(PerLane<int>& values, F source) {
  values.value = __shfl_sync(all_lanes, values.value, source(own_lane()));
}

template <class F>
CUTWATER_PORTABLE int from_lane(int lane, F value) {
  return __shfl_sync(all_lanes, value(own_lane()), lane);
}

/// A bit for each lane that passes the test.
template <class F>
CUTWATER_PORTABLE std::uint32_t ballot(F test) {
  return __ballot_sync(all_lanes, test(own_lane()));
}

/// Replaces each lane's value by the sum of those before it, and returns the total.
CUTWATER_PORTABLE int exclusive_scan(PerLane<int>& values) {
  int total = values.value;
  for (int step = 1; step < size; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, total, step);
    if (own_lane() >= step) total += before;
  }
  values.value = total - values.value;
  return __shfl_sync(all_lanes, total, size - 1);
}

/// Sets bits in a word that other lanes set bits in too.
CUTWATER_PORTABLE void merge(std::uint32_t& word, std::uint32_t bits) { atomicOr(&word, bits); }

#else

template <class T>
struct PerLane {
  T values[size];
  CUTWATER_PORTABLE T& operator[](int lane) { return values[lane]; }
  CUTWATER_PORTABLE const T& operator[](int lane) const { return values[lane]; }
};

template <class F>
CUTWATER_PORTABLE void each(F work) {
  for (int lane = 0; lane < size; ++lane) work(lane);
}

template <class F>
CUTWATER_PORTABLE std::uint32_t sum(F term) {
  std::uint32_t total = 0;
  for (int lane = 0; lane < size; ++lane) total += term(lane);
  return total;
}

template <class F>
CUTWATER_PORTABLE int least(F term) {
  int value = term(0);
  for (int lane = 1; lane < size; ++lane) value = std::min<int>(value, term(lane));
  return value;
}

template <class Join>
CUTWATER_PORTABLE void join_across(int bits, PerLane<int>& values, Join join) {
  for (int step = 1; step < size; step *= 2) {
    if ((bits & step) == 0) continue;
    const PerLane<int> before = values;
    for (int lane = 0; lane < size; ++lane) values[lane] = join(before[lane], before[lane ^ step]);
  }
}

template <class F>
CUTWATER_PORTABLE void shuffle(PerLane<int>& values, F source) {
  const PerLane<int> before = values;
  for (int lane = 0; lane < size; ++lane) values[lane] = before[source(lane)];
}

template <class F>
CUTWATER_PORTABLE int from_lane(int lane, F value) {
  return value(lane);
}

template <class F>
CUTWATER_PORTABLE std::uint32_t ballot(F test) {
  return sum([&](int lane) { return test(lane) ? 1U << lane : 0U; });
}

CUTWATER_PORTABLE int exclusive_scan(PerLane<int>& values) {
  int total = 0;
  for (int& value : values.values) {
    total += value;
    value = total - value;
  }
  return total;
}

CUTWATER_PORTABLE void merge(std::uint32_t& word, std::uint32_t bits) { word |= bits; }

#endif

/// Work for a single lane.
template <class F>
CUTWATER_PORTABLE void once(F work) {
  each([&](int lane) {
    if (lane == 0) work();
  });
}

}  // namespace cutwater::h264::warp
