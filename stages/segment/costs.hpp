#pragma once

#include <cstdint>
#include <vector>

#include "core/picture/samples.hpp"
#include "stages/cut_graph.hpp"

/// What the models share in writing a graph.
namespace cutwater {

/// Full-resolution ops handle this many pixels of a row per call.
inline constexpr int run_length = 8;

using PixelRun = Samples<run_length>;

/// A run of a graph's costs, which a GPU moves with one instruction.
template <int Length = run_length>
struct alignas(16) CostRun {
  std::int16_t at[Length];
};

template <int Length = run_length>
CUTWATER_PORTABLE CostRun<Length>& cost_run(const Grid<std::int16_t>& grid, int x, int y) {
  return *reinterpret_cast<CostRun<Length>*>(&grid.at(x, y));
}

constexpr int magnitude(int value) { return value < 0 ? -value : value; }
constexpr int smaller(int a, int b) { return a < b ? a : b; }
constexpr int larger(int a, int b) { return a < b ? b : a; }

/// How far apart two colours are, over all three of their samples.
template <class Color>
constexpr int distance(Color a, Color b) {
  return magnitude(a.y - b.y) + magnitude(a.cb - b.cb) + magnitude(a.cr - b.cr);
}

/// Integer sums come out the same in any order.
CUTWATER_PORTABLE void accumulate(int& total, int amount) {
  if (amount == 0) return;
#ifdef __CUDA_ARCH__
  atomicAdd(&total, amount);
#else
  total += amount;
#endif
}

/// The step between neighbours at which `contrast` halves their pair's cost.
inline constexpr int half_cost_step = 16;

/// A pair's cost for each step of 0 to 255 grey levels across it.
inline std::vector<std::int16_t> pair_cost_table(int smoothness, bool contrast) {
  constexpr int knee = half_cost_step * half_cost_step;
  std::vector<std::int16_t> costs(256);
  for (int step = 0; step < 256; ++step) {
    const int divisor = knee + (contrast ? step * step : 0);
    costs[step] = static_cast<std::int16_t>((smoothness * knee + divisor / 2) / divisor);
  }
  return costs;
}

/// A run of samples with the neighbours that its pairs reach.
template <int Length = run_length>
class PairedRun {
 public:
  CUTWATER_PORTABLE PairedRun(const Plane& plane, int x, int y)
      : below_(load<Length>(plane, x, smaller(y + 1, plane.height - 1))) {
    const Samples<Length> here = load<Length>(plane, x, y);
    CUTWATER_UNROLL
    for (int i = 0; i < Length; ++i) here_[i] = here.at[i];
    here_[Length] = plane.at(smaller(x + Length, plane.width - 1), y);
  }

  constexpr int operator[](int i) const { return here_[i]; }
  constexpr int right(int i) const { return here_[i + 1]; }
  constexpr int below(int i) const { return below_.at[i]; }
  constexpr int step_right(int i) const { return right(i) - here_[i]; }
  constexpr int step_down(int i) const { return below(i) - here_[i]; }

 private:
  Samples<Length> below_;
  std::uint8_t here_[Length + 1];
};

/// One pixel's part of a graph: its bias, and how far it differs from its two neighbours.
struct PixelCosts {
  int bias;
  int step_right, step_down;  ///< 0 to 255.
};

/// A graph being written.
struct GraphWriter {
  CutGraph graph;
  const std::int16_t* pair_costs;  ///< From `pair_cost_table`.

  /// Writes the run that starts at (x, y), asking `costs(i)` for the `PixelCosts` of each pixel.
  template <int Length = run_length, class Costs>
  CUTWATER_PORTABLE void write_run(int x, int y, const Costs& costs) const {
    CostRun<Length> bias, right, down;
    CUTWATER_UNROLL
    for (int i = 0; i < Length; ++i) {
      const PixelCosts pixel = costs(i);
      bias.at[i] = static_cast<std::int16_t>(pixel.bias);
      right.at[i] = static_cast<std::int16_t>(pixel.step_right);
      down.at[i] = static_cast<std::int16_t>(pixel.step_down);
    }
    // The table would keep a CPU from vectorising the loop above.
    CUTWATER_UNROLL
    for (int i = 0; i < Length; ++i) {
      right.at[i] = pair_costs[right.at[i]];
      down.at[i] = pair_costs[down.at[i]];
    }
    cost_run<Length>(graph.bias, x, y) = bias;
    cost_run<Length>(graph.right, x, y) = right;
    cost_run<Length>(graph.down, x, y) = down;
  }
};

}  // namespace cutwater
