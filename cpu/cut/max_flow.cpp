#include "cpu/cut/max_flow.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace cutwater::cpu {
namespace {

enum Direction { left, right, up, down };
constexpr std::array directions{left, right, up, down};
constexpr int opposite(int direction) { return direction ^ 1; }

/// The height of a node that cannot reach the sink, and so is foreground.
constexpr int cut_off = std::numeric_limits<int>::max();
constexpr int no_node = -1;

struct FlowNode {
  std::array<std::int16_t, 4> residual{};
  int excess = 0;        ///< Negative for a sink: what it can still absorb.
  int height = cut_off;  ///< At most the number of steps to a sink.
};

/// Push-relabel, stopped at a maximum preflow.
///
/// Nearly every pixel of a fixed camera is a sink and stays one, so after loading, the solver only
/// visits the open nodes: those that are neither sinks nor known to be cut off. Excess moves in
/// waves from the highest node to the lowest, so that small amounts merge on their way.
class PushRelabel {
 public:
  void solve(const CutGraph& graph, Plane mask) {
    mask_ = mask;
    load(graph);
    settle_sure_foreground();
    while (measure_heights()) {
      // Relabel globally once the waves have cost about as much, so that neither dominates.
      const std::size_t budget = pushes_ + open_.size();
      while (!waiting_heights_.empty() && pushes_ < budget) run_wave();
    }
  }

 private:
  /// A border of nodes without arcs, one column shared by both sides, avoids all bounds checks.
  void load(const CutGraph& graph) {
    const auto [width, height] = graph.bias.size();
    stride_ = width + 1;
    steps_ = {-1, 1, -stride_, stride_};
    const std::size_t count = static_cast<std::size_t>(stride_) * (height + 2);
    if (nodes_.size() < count) {
      nodes_.resize(count);
      next_active_.resize(count);
    }
    std::fill_n(nodes_.data(), stride_, FlowNode{});
    std::fill_n(&nodes_[count - stride_], stride_, FlowNode{});
    no_arcs_.assign(width, 0);
    open_.clear();
    for (int y = 0; y < height; ++y) load_row(graph, y);
  }

  void load_row(const CutGraph& graph, int y) {
    const auto [width, height] = graph.bias.size();
    const std::int16_t* bias = graph.bias.row(y);
    const std::int16_t* beside = graph.right.row(y);
    const std::int16_t* above = y > 0 ? graph.down.row(y - 1) : no_arcs_.data();
    const std::int16_t* below = y + 1 < height ? graph.down.row(y) : no_arcs_.data();
    const int first = (y + 1) * stride_;
    FlowNode* row = &nodes_[first];

    std::int16_t before = 0;
    for (int x = 0; x < width; ++x) {
      row[x] = {{before, beside[x], above[x], below[x]}, bias[x], 0};
      before = beside[x];
      if (bias[x] >= 0) open_.push_back(first + x);
    }
    row[width - 1].residual[right] = 0;
    row[width] = FlowNode{};
    std::fill_n(mask_.row(y), width, 0);
  }

  /// A node that can fill all its arcs is foreground whatever its neighbours are. Taking it out
  /// strengthens the next one, so the inside of most objects is gone after this one pass.
  void settle_sure_foreground() {
    const std::size_t count = open_.size();  // Sinks that fill up are appended meanwhile.
    for (std::size_t i = 0; i < count; ++i) {
      const int index = open_[i];
      FlowNode& node = nodes_[index];
      const auto& arcs = node.residual;
      if (node.excess < arcs[left] + arcs[right] + arcs[up] + arcs[down]) continue;
      for (const Direction direction : directions) {
        const int neighbour = index + steps_[direction];
        receive(neighbour, arcs[direction]);
        nodes_[neighbour].residual[opposite(direction)] = 0;
      }
      node = FlowNode{};
    }
  }

  /// Sets every height to the true distance from a sink, marks what has none as foreground, and
  /// returns whether any excess can still move.
  bool measure_heights() {
    reached_.clear();
    for (const int index : open_) {
      const bool beside_sink = touches_sink(index);
      nodes_[index].height = beside_sink ? 1 : cut_off;
      if (beside_sink) reached_.push_back(index);
    }
    std::size_t searched = 0;
    while (searched < reached_.size()) reach_neighbours(reached_[searched++]);

    first_active_.clear();
    waiting_heights_.clear();
    std::erase_if(open_, [this](int index) {
      const FlowNode& node = nodes_[index];
      if (node.height == cut_off) {
        mask_.at(index % stride_, index / stride_ - 1) = 255;
        return true;
      }
      if (node.excess > 0) activate(index);
      return false;
    });
    return !waiting_heights_.empty();
  }

  bool touches_sink(int index) const {
    return std::ranges::any_of(directions, [&](Direction direction) {
      return nodes_[index].residual[direction] > 0 && nodes_[index + steps_[direction]].excess < 0;
    });
  }

  void reach_neighbours(int index) {
    const int height = nodes_[index].height + 1;
    for (const Direction direction : directions) {
      FlowNode& neighbour = nodes_[index + steps_[direction]];
      if (neighbour.height == cut_off && neighbour.residual[opposite(direction)] > 0) {
        neighbour.height = height;
        reached_.push_back(index + steps_[direction]);
      }
    }
  }

  /// A node that is relabelled waits for the next wave, so trapped excess cannot delay the rest.
  void run_wave() {
    wave_heights_.swap(waiting_heights_);
    waiting_heights_.clear();
    std::erase_if(wave_heights_, [this](int height) { return first_active_[height] == no_node; });
    std::ranges::sort(wave_heights_, std::greater{});
    int height = cut_off;
    for (const int start : wave_heights_) {
      if (start > height) continue;
      for (height = start; height >= 0 && first_active_[height] != no_node; --height) {
        discharge_all_at(height);
      }
    }
  }

  void discharge_all_at(int height) {
    int index = std::exchange(first_active_[height], no_node);
    while (index != no_node) discharge(std::exchange(index, next_active_[index]));
  }

  /// Pushes to the lowest neighbour, rising just above it, until no excess or no way is left.
  void discharge(int index) {
    FlowNode& node = nodes_[index];
    while (node.excess > 0) {
      ++pushes_;
      int lowest = cut_off;
      int way = 0;
      for (const Direction direction : directions) {
        const int height = nodes_[index + steps_[direction]].height;
        const bool better = (node.residual[direction] > 0) & (height < lowest);
        lowest = better ? height : lowest;
        way = better ? direction : way;
      }
      if (lowest == cut_off) {
        node.height = cut_off;
        return;
      }
      node.height = lowest + 1;
      push(index, way);
    }
  }

  void push(int index, int direction) {
    const int target = index + steps_[direction];
    FlowNode& from = nodes_[index];
    FlowNode& to = nodes_[target];
    const int amount = std::min<int>(from.excess, from.residual[direction]);
    from.excess -= amount;
    from.residual[direction] -= amount;
    to.residual[opposite(direction)] += amount;
    if (to.excess <= 0 && to.excess + amount > 0) activate(target);
    receive(target, amount);
  }

  void receive(int index, int amount) {
    int& excess = nodes_[index].excess;
    if (excess < 0 && excess + amount >= 0) open_.push_back(index);
    excess += amount;
  }

  void activate(int index) {
    const int height = nodes_[index].height;
    if (height >= std::ssize(first_active_)) first_active_.resize(height + 1, no_node);
    if (first_active_[height] == no_node) waiting_heights_.push_back(height);
    next_active_[index] = std::exchange(first_active_[height], index);
  }

  Plane mask_;
  int stride_ = 0;
  std::array<int, 4> steps_{};  ///< From a node's index to its neighbour's, by direction.
  std::vector<FlowNode> nodes_;
  std::vector<std::int16_t> no_arcs_;
  std::vector<int> open_;
  std::vector<int> reached_;  ///< The queue of the search from the sinks.

  std::vector<int> first_active_;     ///< By height: the head of a list of nodes with excess.
  std::vector<int> next_active_;      ///< By node: the links of those lists.
  std::vector<int> waiting_heights_;  ///< Includes every height whose list is not empty.
  std::vector<int> wave_heights_;
  std::size_t pushes_ = 0;
};

}  // namespace

void minimum_cut(const CutGraph& graph, Plane mask) {
  if (graph.bias.size().area() == 0) return;
  thread_local PushRelabel solver;
  solver.solve(graph, mask);
}

}  // namespace cutwater::cpu
