#pragma once

#include "stages/analyze/component_table.hpp"
#include "stages/analyze/union_find.hpp"
#include "stages/common/repaint.hpp"

/// The passes that find a mask's 8-connected components, in the order that they run. They work on
/// runs of pixels and never write a label for each, so background costs one bit a pixel. The result
/// does not depend on the order in which threads run.
namespace cutwater::labelling {

/// The passes that add to a component's totals take this many rows of a word at a time, so that a
/// large component gets fewer atomic operations.
inline constexpr int strip_rows = 4;

struct ClearRanking {
  Word* ranking;

  CUTWATER_PORTABLE void operator()(int place, int /*y*/) const { ranking[place] = 0; }
};

/// Packs the mask into words, and makes each run a component of its own.
struct FindRuns {
  Forest forest;
  Plane mask;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    Word word = 0;
    CUTWATER_UNROLL
    for (int bit = 0; bit < word_bits; bit += paint_run) {
      const int column = x * word_bits + bit;
      word |= Word{Inside{mask}(column, y) & bits_within(column, mask.width)} << bit;
    }
    forest.words.at(x, y) = word;
    for (Word rest = word; rest != 0;) {
      const int node = forest.node_at(x, y, word, lowest_bit(take_run(rest)));
      forest.nodes[node] = {node, 0};
    }
  }
};

/// Joins each run to those that it touches above and to the left.
struct JoinRuns {
  Forest forest;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const Word word = forest.words.at(x, y);
    if (word == 0) return;
    const Word above = forest.word_at(x, y - 1);
    for (Word rest = word; rest != 0;) {
      const Word run = take_run(rest);
      const int node = forest.node_at(x, y, word, lowest_bit(run));
      for (Word touched = above & (run | run << 1 | run >> 1); touched != 0;) {
        forest.join(node, forest.node_at(x, y - 1, above, lowest_bit(take_run(touched))));
      }
    }
    join_across_words(x, y, word, above);
  }

  /// A join is left out where those of the neighbouring words already make it.
  CUTWATER_PORTABLE void join_across_words(int x, int y, Word word, Word above) const {
    constexpr int last = word_bits - 1;
    if ((word & 1) != 0) {
      const int node = forest.node_at(x, y, word, 0);
      const Word left = forest.word_at(x - 1, y);
      const Word above_left = forest.word_at(x - 1, y - 1);
      if (left >> last != 0) {
        if ((above & above_left >> last) == 0) {
          forest.join(node, forest.node_at(x - 1, y, left, last));
        }
      } else if ((~above & above_left >> last) != 0) {
        forest.join(node, forest.node_at(x - 1, y - 1, above_left, last));
      }
    }
    if ((word & ~above) >> last == 0) return;
    const Word above_right = forest.word_at(x + 1, y - 1);
    if ((above_right & ~forest.word_at(x + 1, y) & 1) != 0) {
      forest.join(forest.node_at(x, y, word, last), forest.node_at(x + 1, y - 1, above_right, 0));
    }
  }
};

/// Calls `visit(root, run, y)` for each run in a strip.
template <class Visit>
CUTWATER_PORTABLE void for_each_run(const Forest& forest, int x, int strip, Visit visit) {
  for (int y = strip * strip_rows; y < (strip + 1) * strip_rows && y < forest.words.height; ++y) {
    const Word word = forest.words.at(x, y);
    for (Word rest = word; rest != 0;) {
      const Word run = take_run(rest);
      visit(forest.find_root(forest.node_at(x, y, word, lowest_bit(run))), run, y);
    }
  }
}

struct SumAreas {
  Forest forest;

  CUTWATER_PORTABLE void operator()(int x, int strip) const {
    int current = 0;
    int pixels = 0;
    for_each_run(forest, x, strip, [&](int root, Word run, int /*y*/) {
      if (root != current && pixels > 0) {
        atomic_add(forest.nodes[current].area, pixels);
        pixels = 0;
      }
      current = root;
      pixels += count_bits(run);
    });
    if (pixels > 0) atomic_add(forest.nodes[current].area, pixels);
  }
};

/// Keeps the largest components in `ranking`, sorted. Each entry has the area in its high half, and
/// the root's complement in its low half.
struct RankRoots {
  Forest forest;
  Word* ranking;
  int least_pixels;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const Word word = forest.words.at(x, y);
    for (Word rest = word; rest != 0;) {
      const int node = forest.node_at(x, y, word, lowest_bit(take_run(rest)));
      const int area = forest.nodes[node].area;  // 0 unless it is a root.
      if (area >= least_pixels)
        insert(static_cast<Word>(area) << 32 | ~static_cast<unsigned>(node));
    }
  }

  /// An insertion sort without locks: each place keeps the larger entry and passes on the smaller.
  /// Entries only grow, so a place that was seen to be larger can be skipped.
  CUTWATER_PORTABLE void insert(Word entry) const {
    const volatile Word* seen = ranking;
    for (int place = 0; place < ComponentTable::capacity && entry != 0; ++place) {
      if (place % 16 == 0 && seen[ComponentTable::capacity - 1] > entry) return;
      if (ranking[place] > entry) continue;
      const Word old = atomic_max(ranking[place], entry);
      if (old < entry) entry = old;
    }
  }
};

/// Starts a row of the table for each ranked component, and tells its root which.
struct FillTable {
  Forest forest;
  const Word* ranking;
  const MaskState* state;
  ComponentTable* table;

  CUTWATER_PORTABLE void operator()(int row, int /*y*/) const {
    if (row == 0) table->state = *state;
    table->rows[row] = {};
    if (ranking[row] == 0) return;
    const int root = static_cast<int>(~ranking[row]);
    table->rows[row] = {forest.nodes[root].area, {max_picture_side, forest.row_of(root), 0, 0}};
    forest.nodes[root].area = ~row;
  }
};

struct GrowBoxes {
  Forest forest;
  ComponentTable* table;

  CUTWATER_PORTABLE void operator()(int x, int strip) const {
    int current = -1;
    Word columns = 0;
    int bottom = 0;
    for_each_run(forest, x, strip, [&](int root, Word run, int y) {
      if (root != current) {
        grow(current, x, columns, bottom);
        columns = 0;
      }
      current = root;
      columns |= run;
      bottom = y + 1;
    });
    grow(current, x, columns, bottom);
  }

  CUTWATER_PORTABLE void grow(int root, int x, Word columns, int bottom) const {
    if (columns == 0 || forest.nodes[root].area >= 0) return;
    BoundingBox& box = table->rows[~forest.nodes[root].area].box;
    const int left = x * word_bits + lowest_bit(columns);
    const int right = x * word_bits + bit_width(columns);
    // A box only grows, so a stale look at it is safe, and spares most of the atomics.
    if (left < box.left) atomic_min(box.left, left);
    if (right > box.right) atomic_max(box.right, right);
    if (bottom > box.bottom) atomic_max(box.bottom, bottom);
  }
};

}  // namespace cutwater::labelling
