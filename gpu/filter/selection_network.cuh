#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

/// Sorting and selection as fixed sequences of `lesser` and `greater`, which the element type
/// brings. The templates spell out whole merges and repeat work freely: once they are inlined, the
/// compiler drops each result that nobody reads and computes equal expressions once. They expand
/// packs where a loop would do, because thousands of loops take nvcc far longer to unroll.
namespace cutwater::gpu::network {

template <std::size_t first, std::size_t step, class T, std::size_t n, std::size_t... i>
__device__ __forceinline__ std::array<T, sizeof...(i)> pick(
    const std::array<T, n>& values, std::index_sequence<i...> /*positions*/) {
  return {values[first + i * step]...};
}

template <std::size_t first, std::size_t count, std::size_t step = 1, class T, std::size_t n>
__device__ __forceinline__ std::array<T, count> slice(const std::array<T, n>& values) {
  return pick<first, step>(values, std::make_index_sequence<count>{});
}

/// Position `i` of a merge, from the merges of its inputs' even and odd positions.
template <std::size_t i, class T, std::size_t m, std::size_t n>
__device__ __forceinline__ T merged_at(const std::array<T, m>& evens,
                                       const std::array<T, n>& odds) {
  constexpr std::size_t even = (i + 1) / 2;
  if constexpr (i == 0 || even > n) {
    return evens[even];
  } else if constexpr (even == m) {
    return odds[even - 1];
  } else if constexpr (i % 2 == 1) {
    return lesser(odds[even - 1], evens[even]);
  } else {
    return greater(odds[even - 1], evens[even]);
  }
}

template <class T, std::size_t m, std::size_t n, std::size_t... i>
__device__ __forceinline__ std::array<T, m + n> weave(const std::array<T, m>& evens,
                                                      const std::array<T, n>& odds,
                                                      std::index_sequence<i...> /*positions*/) {
  return {merged_at<i>(evens, odds)...};
}

/// Batcher's odd-even merge of two sorted arrays of any lengths.
template <class T, std::size_t m, std::size_t n>
__device__ __forceinline__ std::array<T, m + n> merge(const std::array<T, m>& a,
                                                      const std::array<T, n>& b) {
  if constexpr (m == 0) {
    return b;
  } else if constexpr (n == 0) {
    return a;
  } else if constexpr (m + n == 2) {
    return {lesser(a[0], b[0]), greater(a[0], b[0])};
  } else {
    const auto evens = merge(slice<0, (m + 1) / 2, 2>(a), slice<0, (n + 1) / 2, 2>(b));
    const auto odds = merge(slice<1, m / 2, 2>(a), slice<1, n / 2, 2>(b));
    return weave(evens, odds, std::make_index_sequence<m + n>{});
  }
}

template <class T, std::size_t n>
__device__ __forceinline__ std::array<T, n> sort(const std::array<T, n>& values) {
  if constexpr (n < 2) {
    return values;
  } else {
    return merge(sort(slice<0, n / 2>(values)), sort(slice<n / 2, n - n / 2>(values)));
  }
}

/// Merges `count` sorted rows into one.
template <std::size_t first, std::size_t count, class Rows>
__device__ __forceinline__ auto merge_rows(const Rows& rows) {
  if constexpr (count == 1) {
    return rows[first];
  } else {
    // An even split leaves pairs of rows that the windows above and below merge as well.
    constexpr std::size_t half = count > 2 ? (count + 2) / 4 * 2 : 1;
    return merge(merge_rows<first, half>(rows), merge_rows<first + half, count - half>(rows));
  }
}

/// The sorted values that can still be the median once `missing` more have joined them. As many
/// go from the top as from the bottom, so the median stays the same.
template <std::size_t missing, class T, std::size_t n>
__device__ __forceinline__ auto candidates(const std::array<T, n>& sorted) {
  constexpr std::size_t kept = n < missing + 1 ? n : missing + 1;
  return slice<(n - kept) / 2, kept>(sorted);
}

/// The median of two sorted arrays together, one a value longer than the other. Unlike a merge,
/// this is a chain of `lesser`, two of which make one instruction from Hopper on.
template <class T, std::size_t n>
__device__ __forceinline__ T median_of(const std::array<T, n + 1>& longer,
                                       const std::array<T, n>& shorter) {
  T median = longer[n];
#pragma unroll
  for (std::size_t i = 0; i < n; ++i)
    median = lesser(median, greater(longer[i], shorter[n - 1 - i]));
  return median;
}

/// The medians of `count` windows, a power of two, that start at row `first` and at the rows after
/// it. `shared` holds the rows that all of them cover; each half adds the rows that it has in
/// common, and so on down to single windows (Adams 2021; Sugy 2025).
template <std::size_t height, std::size_t first, std::size_t count, class Rows, class Shared,
          class T>
__device__ __forceinline__ void split_windows(const Rows& rows, const Shared& shared, T* medians) {
  constexpr std::size_t width = std::tuple_size_v<typename Rows::value_type>;
  constexpr std::size_t half = count / 2;
  const auto kept = candidates<(count - 1) * width>(shared);
  if constexpr (count == 1) {
    medians[first] = kept[0];
  } else if constexpr (count == 2) {
    medians[first] = median_of(kept, rows[first]);
    medians[first + 1] = median_of(kept, rows[first + height]);
  } else {
    const auto above = merge_rows<first + half - 1, half>(rows);
    split_windows<height, first, half>(rows, merge(kept, above), medians);
    const auto below = merge_rows<first + height, half>(rows);
    split_windows<height, first + half, half>(rows, merge(kept, below), medians);
  }
}

/// Writes the median of every `height` consecutive rows, from row `first` on. Each row is sorted,
/// and their number is `height` - 1 more than a power of two.
template <std::size_t height, std::size_t first = 0, class Row, std::size_t n, class T>
__device__ __forceinline__ void window_medians(const std::array<Row, n>& rows, T* medians) {
  constexpr std::size_t windows = n - height + 1;
  if constexpr (first < windows) {
    constexpr std::size_t count = std::bit_floor(windows < height ? windows : height);
    const auto shared = merge_rows<first + count - 1, height - count + 1>(rows);
    split_windows<height, first, count>(rows, shared, medians);
    window_medians<height, first + count>(rows, medians);
  }
}

}  // namespace cutwater::gpu::network
