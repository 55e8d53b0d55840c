#include "cpu/cut/max_flow.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "cpu/cut/tile.hpp"

namespace cutwater::cpu {
namespace cut {
namespace {

/// These change how long a solve takes, never its result.
constexpr int pushes_per_visit = 3;
/// Trapped excess goes round in circles until the next global relabel finds it. That comes after so
/// many visits for each unsettled tile, or when labels have risen this far above the last one's.
constexpr int visits_per_tile = 4;
constexpr int label_headroom = 1;

/// Push-relabel on tiles, stopped at a maximum preflow. It is the GPU's method on one core, and
/// docs/architecture.md describes it.
template <int N>
class TiledSolver {
  using Ops = Lanes<N>;
  using Bits = typename Ops::Bits;

 public:
  void solve(const CutGraph& graph, Plane mask) {
    survey(graph);
    while (relabel_globally()) discharge();
    write(mask);
  }

 private:
  struct LoadedTile : Tile<N> {
    int index;         ///< In `grid_`.
    int excess_label;  ///< As of the last global relabel.
    bool queued, unsettled;
  };

  int left_of(int index) const { return index % stride_ * N; }
  int top_of(int index) const { return (index / stride_ - 1) * N; }
  int index_beside(const LoadedTile& tile, Side side) const {
    return tile.index + std::array{-1, 1, -stride_, stride_}[side];
  }

  /// Loads the tiles that have any pixel without a deficit. On a fixed camera they are few.
  void survey(const CutGraph& graph) {
    graph_ = graph;
    const auto [width, height] = graph.bias.size();
    // A border of tiles, with one column shared by both sides, avoids all bounds checks.
    stride_ = divide_up(width, N) + 1;
    grid_.assign(static_cast<std::size_t>(stride_) * (divide_up(height, N) + 2), nullptr);
    loaded_ = 0;
    unsettled_.clear();
    queue_.clear();
    for (int y0 = 0; y0 < height; y0 += N) {
      for (int x0 = 0; x0 < width; x0 += N) {
        auto signs = ~typename Ops::Line{};
        for (int y = y0; y < std::min(y0 + N, height); ++y)
          signs &= Ops::load(&graph.bias.at(x0, y));
        if (Ops::any(Bits((signs >= 0) & Ops::first_lanes(width - x0))))
          unsettle(tile_at((y0 / N + 1) * stride_ + x0 / N));
      }
    }
  }

  LoadedTile& tile_at(int index) {
    if (grid_[index] != nullptr) return *grid_[index];
    if (loaded_ == tiles_.size()) tiles_.emplace_back();
    LoadedTile& tile = *(grid_[index] = &tiles_[loaded_++]);
    tile.index = index;
    tile.queued = tile.unsettled = false;
    tile.load(graph_, left_of(index), top_of(index));
    return tile;
  }

  typename Tile<N>::Beside beside(const LoadedTile& tile) const {
    typename Tile<N>::Beside layers;
    for (const Side side : sides) {
      const LoadedTile* other = grid_[index_beside(tile, side)];
      layers[side] = other != nullptr ? other->layers() : std::span(&all_deficits_, 1);
    }
    return layers;
  }

  void unsettle(LoadedTile& tile) {
    if (!std::exchange(tile.unsettled, true)) unsettled_.push_back(&tile);
  }

  void enqueue(LoadedTile& tile) {
    if (!std::exchange(tile.queued, true)) queue_.push_back(&tile);
  }

  template <class Visit>
  void drain_queue(const Visit& visit) {
    while (!queue_.empty()) {
      LoadedTile& tile = *queue_.front();
      queue_.pop_front();
      tile.queued = false;
      visit(tile);
    }
  }

  /// Makes every label exact, queues the tiles whose excess can still move, and says if any can.
  bool relabel_globally() {
    std::erase_if(unsettled_, [](LoadedTile* tile) {
      tile->forget_ways_out();
      tile->unsettled = !tile->is_settled();
      return !tile->unsettled;
    });
    for (LoadedTile* tile : unsettled_) enqueue(*tile);
    drain_queue([this](LoadedTile& tile) {
      old_layers_.assign(tile.layers().begin(), tile.layers().end());
      tile.excess_label = tile.relabel(beside(tile)).excess_label;
      if (std::ranges::equal(old_layers_, tile.layers())) return;
      for (const Side side : sides) {
        LoadedTile* other = grid_[index_beside(tile, side)];
        if (other != nullptr && other->unsettled) enqueue(*other);
      }
    });

    ceiling_ = 0;
    for (LoadedTile* tile : unsettled_) {
      tile->cut_off_unlabelled();
      if (tile->excess_label >= 0) enqueue(*tile);
      ceiling_ = std::max(ceiling_, tile->excess_label + label_headroom);
    }
    return !queue_.empty();
  }

  void discharge() {
    // Tiles that are still queued after that only take their inflow.
    auto visits_left = visits_per_tile * (std::ssize(unsettled_) + 8);
    drain_queue([&](LoadedTile& tile) { visit(tile, /*may_push=*/visits_left-- > 0); });
  }

  void visit(LoadedTile& tile, bool may_push) {
    unsettle(tile);
    tile.take_inflow();
    const auto layers = beside(tile);
    typename Tile<N>::Flows outflow{};
    for (int pushes = 0;; ++pushes) {
      const auto search = tile.relabel(layers);
      if (!may_push || search.excess_label < 0 || search.excess_label > ceiling_) break;
      if (pushes == pushes_per_visit) {
        enqueue(tile);
        break;
      }
      tile.push(search, layers, outflow);
    }
    for (const Side side : sides) {
      if (!Ops::any(Bits(outflow[side]))) continue;
      LoadedTile& other = tile_at(index_beside(tile, side));
      other.add_inflow(opposite(side), outflow[side]);
      enqueue(other);
    }
  }

  void write(Plane mask) const {
    for (int y = 0; y < mask.height; ++y) std::fill_n(mask.row(y), mask.width, 0);
    for (std::size_t i = 0; i < loaded_; ++i) {
      const LoadedTile& tile = tiles_[i];
      if (!Ops::any(tile.cut_off())) continue;
      const int x0 = left_of(tile.index), y0 = top_of(tile.index);
      for (int y = y0; y < std::min(y0 + N, mask.height); ++y) {
        const auto row = __builtin_convertvector(Ops::lanes_with(tile.cut_off(), y - y0),
                                                 Vector<std::int8_t, N>);
        std::memcpy(&mask.at(x0, y), &row, N);
      }
    }
  }

  /// The one layer of every tile that is not loaded.
  const typename Tile<N>::Layer all_deficits_{Bits{} + Ops::all, 0};
  CutGraph graph_;
  int stride_ = 0;
  std::vector<LoadedTile*> grid_;
  std::deque<LoadedTile> tiles_;  ///< Kept from solve to solve. The first `loaded_` are in use.
  std::size_t loaded_ = 0;
  std::vector<LoadedTile*> unsettled_;
  std::deque<LoadedTile*> queue_;
  std::vector<typename Tile<N>::Layer> old_layers_;
  int ceiling_ = 0;  ///< A tile with excess above this label waits for the next global relabel.
};

template <int N>
void solve(const CutGraph& graph, Plane mask) {
  thread_local TiledSolver<N> solver;
  solver.solve(graph, mask);
}

}  // namespace
}  // namespace cut

void minimum_cut(const CutGraph& graph, Plane mask, InstructionSet instructions) {
  if (instructions == InstructionSet::avx2) {
    run_with_avx2([&] { cut::solve<16>(graph, mask); });
  } else {
    cut::solve<8>(graph, mask);
  }
}

}  // namespace cutwater::cpu
