#pragma once

#include <vector>

#include "stages/restore/solver/five_point.hpp"
#include "stages/step.hpp"

namespace cutwater::solver {

/// A five-point matrix and its two vectors at one resolution, one below the other in a single grid.
/// Each has a margin of padding elements, so that no index needs a check.
class GridLevel {
 public:
  static constexpr Size margin{4, 2};

  GridLevel() = default;
  /// `storage` has the size `storage_for(size)`.
  GridLevel(Vector storage, Size size)
      : first_{&storage.at(margin.width, margin.height), storage.stride, even(size.width),
               even(size.height)} {}

  static constexpr Size storage_for(Size size) {
    return {even(size.width) + 2 * margin.width, 5 * (even(size.height) + 2 * margin.height)};
  }

  /// Both sides are even.
  constexpr Size size() const { return first_.size(); }
  constexpr FivePoint matrix() const { return {layer(0), layer(1), layer(2)}; }
  constexpr Vector residual() const { return layer(3); }
  constexpr Vector correction() const { return layer(4); }

 private:
  static constexpr int even(int side) { return round_up(side, 2); }

  constexpr Vector layer(int index) const {
    const int top = index * (first_.height + 2 * margin.height);
    return {first_.row(top), first_.stride, first_.width, first_.height};
  }

  Vector first_;
};

/// Preconditions a five-point matrix by one V-cycle, with a red-black Gauss-Seidel sweep on the
/// way down and its mirror image on the way up. Each 2x2 block is one element of the next level.
///
/// Passes cost more than arithmetic here, so a level takes only one each way: a neighbour's
/// smoothed value is recomputed where it is needed. An element is red if x + y is even.
struct Multigrid {
  static constexpr int max_levels = 16;

  Vector residual;  ///< That of the first level.
  /// Levels up to `coarsest` are smoothed. One more follows, whose correction stays 0.
  GridLevel levels[max_levels];
  int coarsest;

  template <class Team, class Residual>
  CUTWATER_PORTABLE Tally update(Team& team, Residual new_residual) const {
    team.for_each(quads(residual.size()),
                  [&](int column, int y) { quad(residual, column, y) = new_residual(column, y); });
    for (int i = 0; i < coarsest; ++i) {
      team.for_each(blocks(i), [&](int x, int y) { descend(levels[i], levels[i + 1], x, y); });
    }
    for (int i = coarsest; i > 0; --i) {
      team.for_each(blocks(i), [&](int x, int y) { ascend(levels[i], levels[i + 1], x, y); });
    }
    // The correction is close to the error itself.
    return team.tally(blocks(0), [&](int x, int y) { return ascend(levels[0], levels[1], x, y); });
  }

  CUTWATER_PORTABLE Quad correction(int column, int y) const {
    return quad(levels[0].correction(), column, y);
  }

  constexpr Size blocks(int level) const { return tiles(levels[level].size(), 2, 2); }

 private:
  /// The sum of `value(x, y)` over an element's neighbours, each times its link.
  template <class Value>
  CUTWATER_PORTABLE static float pull(const GridLevel& level, int x, int y, Value value) {
    const FivePoint matrix = level.matrix();
    return matrix.east.at(x - 1, y) * value(x - 1, y) + matrix.east.at(x, y) * value(x + 1, y) +
           matrix.south.at(x, y - 1) * value(x, y - 1) + matrix.south.at(x, y) * value(x, y + 1);
  }

  /// The value that satisfies an element's own equation, given the weighted sum `pulled` of its
  /// neighbours.
  CUTWATER_PORTABLE static float relax(const GridLevel& level, int x, int y, float pulled) {
    return quotient(level.residual().at(x, y) + pulled, level.matrix().diagonal.at(x, y));
  }

  /// Smooths from zero, and hands a block's remaining residual down. Black elements have none left,
  /// and that of a red one is the weighted sum of its smoothed neighbours.
  CUTWATER_PORTABLE static void descend(const GridLevel& fine, const GridLevel& coarse, int column,
                                        int row) {
    const auto red = [&](int x, int y) { return relax(fine, x, y, 0); };
    const auto black = [&](int x, int y) { return relax(fine, x, y, pull(fine, x, y, red)); };
    coarse.residual().at(column, row) =
        pull(fine, 2 * column, 2 * row, black) + pull(fine, 2 * column + 1, 2 * row + 1, black);
  }

  /// Adds the coarse correction to a block, and smooths in the opposite order.
  CUTWATER_PORTABLE static Tally ascend(const GridLevel& fine, const GridLevel& coarse, int column,
                                        int row) {
    const auto corrected = [&](int x, int y) {
      return relax(fine, x, y, 0) + coarse.correction().at(x >> 1, y >> 1);
    };
    const auto black = [&](int x, int y) { return relax(fine, x, y, pull(fine, x, y, corrected)); };
    const auto red = [&](int x, int y) { return relax(fine, x, y, pull(fine, x, y, black)); };

    const int x = 2 * column;
    const int y = 2 * row;
    const Quad z{red(x, y), black(x + 1, y), black(x, y + 1), red(x + 1, y + 1)};
    const Quad r = lanes([&](int i) { return fine.residual().at(x + i % 2, y + i / 2); });
    CUTWATER_UNROLL
    for (int i = 0; i < 4; ++i) fine.correction().at(x + i % 2, y + i / 2) = z.at[i];
    return {dot(r, z), peak(z)};
  }
};

/// Laplace's equation on the host, as a network of conductances.
struct Network {
  struct Node {
    float east = 0, south = 0;
    float ground = 0;  ///< To neighbours whose values are known.
  };

  explicit Network(Size its_size) : size(its_size), nodes(size.area()) {}

  Node& at(int x, int y) { return nodes[y * size.width + x]; }
  /// Outside the network, a node without links.
  Node find(int x, int y) const;

  Size size;
  std::vector<Node> nodes;
};

/// The levels of a network in a back end's memory. A step owns it.
class Hierarchy {
 public:
  Hierarchy(Network network, StepContext& context);

  const Multigrid& multigrid() const { return multigrid_; }

 private:
  void add_level(const Network& network, StepContext& context);

  std::vector<Buffer> storage_;
  Multigrid multigrid_{};
};

}  // namespace cutwater::solver
