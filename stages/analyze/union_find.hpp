#pragma once

#include <bit>
#include <cstdint>

#include "core/picture/grid.hpp"

/// The data that connected-component labelling works on: a mask as bits, and a union-find forest of
/// its runs. A GPU's threads share the forest without locks.
namespace cutwater::labelling {

/// 64 pixels of a row, the leftmost in the lowest bit.
using Word = unsigned long long;
inline constexpr int word_bits = 64;
/// A run is a stretch of set bits within one word. Two runs start at least two bits apart.
inline constexpr int nodes_per_word = word_bits / 2;

#ifdef __CUDA_ARCH__
CUTWATER_PORTABLE int count_bits(Word word) { return __popcll(word); }
CUTWATER_PORTABLE int bit_width(Word word) { return word_bits - __clzll(word); }
CUTWATER_PORTABLE int lowest_bit(Word word) { return __ffsll(word) - 1; }
CUTWATER_PORTABLE void atomic_add(int& sum, int value) { atomicAdd(&sum, value); }
CUTWATER_PORTABLE void atomic_min(int& least, int value) { atomicMin(&least, value); }
template <class T>
CUTWATER_PORTABLE T atomic_max(T& most, T value) {
  return atomicMax(&most, value);
}
CUTWATER_PORTABLE int compare_and_swap(int& target, int expected, int value) {
  return atomicCAS(&target, expected, value);
}
#else
// One thread labels a frame on the CPU.
inline int count_bits(Word word) { return std::popcount(word); }
inline int bit_width(Word word) { return static_cast<int>(std::bit_width(word)); }
inline int lowest_bit(Word word) { return std::countr_zero(word); }
inline void atomic_add(int& sum, int value) { sum += value; }
inline void atomic_min(int& least, int value) { least = value < least ? value : least; }
template <class T>
T atomic_max(T& most, T value) {
  const T old = most;
  if (value > old) most = value;
  return old;
}
inline int compare_and_swap(int& target, int expected, int value) {
  const int old = target;
  if (old == expected) target = value;
  return old;
}
#endif

/// Removes the lowest run from a word that has one, and returns it.
CUTWATER_PORTABLE Word take_run(Word& word) {
  // Adding the lowest set bit carries through exactly that run.
  const Word run = word & ~(word + (word & -word));
  word ^= run;
  return run;
}

struct ForestNode {
  int parent;  ///< A root is its own parent. Any other node's has a lower number.
  /// For a root: first its component's area, then the complement of its row in the table, if any.
  int area;
};

/// Nodes are numbered by the position of their run, so a root is its component's first run. Only
/// the nodes that have a run are ever touched.
struct Forest {
  Grid<Word> words;
  ForestNode* nodes;

  /// 0 outside the picture, for the neighbours above and to either side of a word.
  CUTWATER_PORTABLE Word word_at(int x, int y) const {
    return x < 0 || x >= words.width || y < 0 ? 0 : words.at(x, y);
  }

  /// The node of the run that has `bit`, in the word at (x, y).
  CUTWATER_PORTABLE int node_at(int x, int y, Word word, int bit) const {
    const int start = bit_width(~word & ((Word{1} << bit) - 1));
    return (y * words.width + x) * nodes_per_word + start / 2;
  }

  CUTWATER_PORTABLE int row_of(int node) const { return node / nodes_per_word / words.width; }

  /// Shortens the path as it goes. A parent is only ever replaced by another ancestor, so races
  /// between threads do no harm.
  CUTWATER_PORTABLE int find_root(int node) const {
    volatile ForestNode* shared = nodes;
    int parent = shared[node].parent;
    while (true) {
      const int grandparent = shared[parent].parent;
      if (grandparent == parent) return parent;
      shared[node].parent = grandparent;
      node = parent;
      parent = grandparent;
    }
  }

  CUTWATER_PORTABLE void join(int a, int b) const {
    while (true) {
      a = find_root(a);
      b = find_root(b);
      if (a == b) return;
      const int high = a > b ? a : b;
      // This fails if another thread has just given that root a parent.
      if (compare_and_swap(nodes[high].parent, high, a + b - high) == high) return;
    }
  }
};

}  // namespace cutwater::labelling
