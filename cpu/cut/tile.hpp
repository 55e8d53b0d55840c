#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "cpu/cut/lanes.hpp"
#include "stages/cut_graph.hpp"

namespace cutwater::cpu::cut {

/// A square of the graph with its flow. A pixel's label is the number of tile borders that lie on
/// its way to a deficit.
template <int N>
class alignas(2 * N) Tile {
  using Ops = Lanes<N>;
  using Line = typename Ops::Line;
  using Lines = typename Ops::Lines;
  using Bits = typename Ops::Bits;

 public:
  /// The pixels whose label is at most `label`.
  struct alignas(2 * N) Layer {
    Bits pixels;
    int label;

    bool operator==(const Layer& other) const {
      return label == other.label && !Ops::any(pixels ^ other.pixels);
    }
  };

  /// The layers of the tile on each side.
  using Beside = std::array<std::span<const Layer>, 4>;
  /// What crosses each side of the tile.
  using Flows = std::array<Line, 4>;

  /// The shortest ways to a deficit.
  struct Search {
    Bits reached{};
    std::array<Bits, 4> downhill{};  ///< The neighbour on that side is one step nearer.
    int excess_label = -1;           ///< The highest among the reached pixels that have excess.
  };

  /// Pixels beyond the picture become deficits that no edge leads to.
  void load(const CutGraph& graph, int x0, int y0) {
    const auto [width, height] = graph.bias.size();
    const Line inside = Ops::first_lanes(width - x0), paired = Ops::first_lanes(width - x0 - 1);
    Lines across;
    for (int i = 0; i < N; ++i) {
      const int y = y0 + i;
      excess_[i] = y < height ? Ops::load(&graph.bias.at(x0, y)) | ~inside : ~Line{};
      across[i] = y < height ? Ops::load(&graph.right.at(x0, y)) & paired : Line{};
      room_[down][i] = y + 1 < height ? Ops::load(&graph.down.at(x0, y)) & inside : Line{};
      room_[left][0][i] = y < height && x0 > 0 ? graph.right.at(x0 - 1, y) : 0;
    }
    room_[up][0] = y0 > 0 ? Ops::load(&graph.down.at(x0, y0 - 1)) & inside : Line{};
    room_[right] = Ops::transposed(across);
    std::copy_n(&room_[right][0], N - 1, &room_[left][1]);
    std::copy_n(&room_[down][0], N - 1, &room_[up][1]);
    inflow_ = {};
    cut_off_ = Bits{};
    update_sets();
    relabel({});
  }

  std::span<const Layer> layers() const { return layers_; }
  /// The pixels that are known to reach no deficit, which stays so. They are the foreground.
  Bits cut_off() const { return cut_off_; }

  /// Whether it has no excess to move, and no pixel whose label depends on another tile.
  bool is_settled() const {
    const Bits near = with_label_0(layers_);
    return !Ops::any(((near | cut_off_) ^ Ops::all) | (near & with_excess_));
  }

  void forget_ways_out() {
    std::erase_if(layers_, [](const Layer& layer) { return layer.label > 0; });
  }

  /// Needs exact labels in every tile.
  void cut_off_unlabelled() {
    cut_off_ = (layers_.empty() ? Bits{} : layers_.back().pixels) ^ Ops::all;
  }

  void add_inflow(Side side, Line flow) { inflow_[side] += flow; }

  void take_inflow() {
    excess_[0] += inflow_[up];
    excess_[N - 1] += inflow_[down];
    if (Ops::any(Bits(inflow_[left] | inflow_[right]))) {
      for (int y = 0; y < N; ++y) {
        excess_[y][0] += inflow_[left][y];
        excess_[y][N - 1] += inflow_[right][y];
      }
    }
    for (const Side side : sides) room_[side][is_forward(side) ? N - 1 : 0] += inflow_[side];
    inflow_ = {};
    update_sets();
  }

  /// Searches from the tile's own deficits, then from the edges that leave it, lowest label first.
  Search relabel(Beside beside) {
    Search search;
    layers_.clear();
    add_layer(search, with_deficit_, 0);
    while (Ops::any((search.reached | cut_off_) ^ Ops::all)) {
      constexpr int none = std::numeric_limits<int>::max();
      int lowest = none;
      for (const auto& layers : beside) {
        if (!layers.empty()) lowest = std::min(lowest, layers[0].label);
      }
      if (lowest == none) break;

      Bits front{};
#pragma GCC unroll 4
      for (const Side side : sides) {
        if (beside[side].empty() || beside[side][0].label != lowest) continue;
        front |= step(search, Ops::across(beside[side][0].pixels, side), side);
        beside[side] = beside[side].subspan(1);
      }
      add_layer(search, front, lowest + 1);
    }
    return search;
  }

  /// Pushes excess downhill, and adds what leaves the tile to `outflow`.
  void push(const Search& search, const Beside& beside, Flows& outflow) {
    // Excess that a deficit cannot absorb moves on to the next deficits, without waiting for a
    // relabel at each pixel.
    std::array<Bits, 4> allowed;
#pragma GCC unroll 4
    for (const Side side : sides) {
      const Bits onward =
          Ops::next_to(with_deficit_, side) | Ops::across(with_label_0(beside[side]), side);
      allowed[side] = search.downhill[side] | (with_deficit_ & onward);
    }
    allowed[left] = Ops::transposed(allowed[left]);
    allowed[right] = Ops::transposed(allowed[right]);

    // A second turn lets flow go round corners.
    for (int turn = 0; turn < 2; ++turn) {
      outflow[down] += sweep(excess_, down, allowed[down]);
      outflow[up] += sweep(excess_, up, allowed[up]);
      Lines columns = Ops::transposed(excess_);
      outflow[right] += sweep(columns, right, allowed[right]);
      outflow[left] += sweep(columns, left, allowed[left]);
      excess_ = Ops::transposed(columns);
    }
    update_sets();
  }

 private:
  static constexpr bool is_forward(Side side) { return side == right || side == down; }

  static Bits with_label_0(std::span<const Layer> layers) {
    return !layers.empty() && layers[0].label == 0 ? layers[0].pixels : Bits{};
  }

  void update_sets() {
    open_ = {Ops::transposed(Ops::positive(room_[left])),
             Ops::transposed(Ops::positive(room_[right])), Ops::positive(room_[up]),
             Ops::positive(room_[down])};
    with_excess_ = Ops::positive(excess_);
    with_deficit_ = Ops::negative(excess_);
  }

  /// Those of the pixels that are new to the search and can push to that side.
  Bits step(Search& search, Bits pixels, Side side) const {
    const Bits found = pixels & (open_[side] & ~search.reached);
    search.downhill[side] |= found;
    return found;
  }

  /// Gives the label to `front`, and to every pixel with an open path to it.
  void add_layer(Search& search, Bits front, int label) {
    if (!Ops::any(front)) return;
    const Bits before = search.reached;
    const auto spread = [&](Bits from) {
      search.reached |= from;
      Bits found{};
#pragma GCC unroll 4
      for (const Side side : sides) found |= step(search, Ops::next_to(from, side), side);
      return found;
    };
    // The test costs as much as a step.
    while (Ops::any(front)) front = spread(spread(front));
    layers_.push_back({search.reached, label});
    if (Ops::any(search.reached & ~before & with_excess_)) search.excess_label = label;
  }

  /// Pushes from each line to the next in turn, so that excess can cross the whole tile. Returns
  /// what left it.
  Line sweep(Lines& excess, Side side, Bits allowed) {
    Line flow{};
#pragma GCC unroll 16
    for (int count = 0; count < N; ++count) {
      const int i = is_forward(side) ? count : N - 1 - count;
      room_[opposite(side)][i] += flow;
      const Line held = excess[i] + flow;
      const Line room = room_[side][i] & Ops::lanes_with(allowed, i);
      flow = held < room ? held : room;
      flow = flow > 0 ? flow : Line{};
      excess[i] = held - flow;
      room_[side][i] -= flow;
    }
    return flow;
  }

  std::array<Bits, 4> open_;  ///< The pixels with room towards each side.
  Bits with_excess_, with_deficit_, cut_off_;
  Flows inflow_;
  Lines excess_;  ///< By row. It is negative for a deficit.
  /// Residual capacities: by row for up and down, and by column for left and right.
  std::array<Lines, 4> room_;
  std::vector<Layer> layers_;  ///< In rising order.
};

}  // namespace cutwater::cpu::cut
