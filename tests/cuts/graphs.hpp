#pragma once

#include <cstdint>
#include <functional>

#include "stages/cut_graph.hpp"

/// Graphs to cut, in host memory. The same arguments always give the same graph.
namespace cutwater::test {

template <class T>
OwnedGrid<T> host_grid(Size size) {
  return grid_over<T>(std::make_shared<T[]>(grid_bytes<T>(size) / sizeof(T)), size);
}

/// A graph that keeps its costs alive. Copies share them.
struct OwnedCutGraph {
  OwnedGrid<std::int16_t> bias, right, down;

  Size size() const { return bias.size(); }
  operator CutGraph() const { return {bias, right, down}; }
};

using Cost = std::function<int(int x, int y)>;

/// Everything that a solver must ignore is junk: padding, `right`'s last column, `down`'s last row.
OwnedCutGraph make_graph(Size size, const Cost& bias, const Cost& right, const Cost& down);
OwnedCutGraph copy_graph(const CutGraph& host_graph);

struct CostRange {
  int min, max;
};

/// Every cost drawn evenly and on its own.
OwnedCutGraph random_graph(Size size, CostRange bias, CostRange pairs, unsigned seed);

/// Like a fixed camera: background that costs about `label_cost` to flip, a dozen round objects
/// with the opposite bias, and noise of up to `noise` either way on both.
OwnedCutGraph blob_graph(Size size, int label_cost, int noise, int smoothness, unsigned seed);

/// Only a stroke inside an object and the picture's rim have a bias, so all flow travels far.
OwnedCutGraph stroke_graph(Size size, unsigned seed);

/// One corridor, `lane` pixels wide, that winds from a source in the corner to a sink in the
/// middle, with its weakest link somewhere on the way. The longest path that a grid can hold.
OwnedCutGraph spiral_graph(Size size, int lane, unsigned seed);

}  // namespace cutwater::test
