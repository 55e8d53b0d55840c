#pragma once

#include <cstdint>

#include "core/picture/grid.hpp"

namespace cutwater {

inline constexpr int max_pair_cost = 1000;

/// A bias this strong outweighs all four pairs, so it fixes the pixel's label. Models saturate to
/// it, which changes no mask and lets solvers keep every flow in 16 bits.
inline constexpr int decisive_bias = 4 * max_pair_cost + 1;

/// The costs of labelling a 4-connected grid. A solver finds the cheapest labelling with the most
/// foreground, and leaves the graph as it was.
struct CutGraph {
  /// The cost as background less the cost as foreground, within +-`decisive_bias`.
  Grid<std::int16_t> bias;
  /// The cost of (x, y) differing from (x + 1, y), 0 to `max_pair_cost`. The last column is unused.
  Grid<std::int16_t> right;
  /// The same for (x, y + 1). The last row is unused.
  Grid<std::int16_t> down;
};

}  // namespace cutwater
