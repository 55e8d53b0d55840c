#pragma once

#include <cstring>

#include "gpu/cut/line.cuh"
#include "gpu/cut/phases.cuh"
#include "gpu/cut/search.cuh"
#include "gpu/cut/tuning.cuh"

namespace cutwater::gpu::cut {

/// A row of a tile's costs, in four wide loads. Rows are padded to whole tiles.
struct CostRow {
  std::int16_t costs[tile_side] = {};

  __device__ CostRow(Grid<std::int16_t> grid, int x, int y) {
    if (y >= grid.height) return;
    const auto* words = reinterpret_cast<const uint4*>(&grid.at(x, y));
    const uint4 loaded[] = {words[0], words[1], words[2], words[3]};
    memcpy(costs, loaded, sizeof costs);
  }
};

/// One visit to a tile. Each pass collects the flow that the neighbours have sent, relabels the
/// tile exactly and pushes downhill, until nothing can move or the phase's time is up.
class Discharge {
 public:
  __device__ Discharge(const Problem& problem, int tile, ExcessTile& excess, Dispatcher dispatcher)
      : workspace_(problem.workspace),
        tile_(tile),
        excess_(excess),
        dispatcher_(dispatcher),
        ceiling_(workspace_.progress().ceiling) {
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      sent_[side] = workspace_.rim(tile).sent[side][lane()];
      received_[side] = workspace_.rim(tile).received[side][lane()];
    }
    if (workspace_.contains(flowing, tile)) {
      load(workspace_.flows(tile));
    } else {
      start(problem.graph);
    }
    __syncwarp();
  }

  __device__ void run() {
    Search search;
    bool can_push = true;
    for (int pass = 0; receive() || can_push; ++pass) {
      search = relabel();
      publish_labels();
      can_push = any_lane(search.reached & with_excess_);
      if (dispatcher_.late() && pass >= least_passes) break;
      if (can_push) send(push(search));
    }
    finish(search, can_push);
  }

 private:
  /// What has left the tile at the ends of this lane's row and column.
  struct Outflow {
    Pair row = 0;
    Pair column = 0;
  };

  __device__ int pending_inflow(int side) const {
    const int other = workspace_.neighbour(tile_, side);
    if (other < 0) return 0;
    return std::uint16_t(workspace_.rim(other).sent[opposite(side)][lane()] - received_[side]);
  }

  /// Pixels beyond the picture become deficits that no edge leads to.
  __device__ void start(const CutGraph& graph) {
    const auto [x0, y0] = workspace_.corner(tile_);
    const auto [width, height] = graph.bias.size();
    const int x = x0 + lane();
    const int y = y0 + lane();
    const CostRow bias(graph.bias, x0, y);
    const CostRow across(graph.right, x0, y);
    columns_.start([&](int i) {
      return x < width && y0 + i >= 0 && y0 + i + 1 < height ? graph.down.at(x, y0 + i) : 0;
    });
    rows_.start([&](int i) -> int {
      if (i < 0) return y < height && x0 > 0 ? graph.right.at(x0 - 1, y) : 0;
      return x0 + i + 1 < width ? across.costs[i] : 0;
    });
    const auto excess = [&](int i) { return y < height && x0 + i < width ? bias.costs[i] : -1; };
    excess_.set_row(Folded::of([&](int i) { return pair_of(excess(i), excess(last - i)); }));
  }

  __device__ void load(const Flows& flows) {
    rows_.load(flows.rows);
    columns_.load(flows.columns);
    excess_.set_row(Folded::load(flows.excess));
  }

  /// Takes the neighbours' latest labels and flow, and says whether there was any flow.
  __device__ bool receive() {
    int inflow[side_count];
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      beyond_[side] = workspace_.label_beyond(tile_, side);
      inflow[side] = pending_inflow(side);
      received_[side] += inflow[side];
    }
    dispatcher_.look_at_clock();
    if (!any_lane(inflow[right] | inflow[left] | inflow[down] | inflow[up])) return false;

    rows_.receive(inflow[left], inflow[right]);
    excess_.at(last, lane()) += inflow[right];
    excess_.at(0, lane()) += inflow[left];
    __syncwarp();
    columns_.receive(inflow[up], inflow[down]);
    excess_.at(lane(), last) += inflow[down];
    excess_.at(lane(), 0) += inflow[up];
    __syncwarp();
    changed_ = true;
    return true;
  }

  /// Searches from the tile's own deficits, then from the edges that leave it, lowest label first.
  __device__ Search relabel() {
    const Folded excess = excess_.row();
    with_deficit_ = excess.negative();
    with_excess_ = excess.positive();
    const auto [to_right, to_left] = rows_.open();
    const auto [to_down, to_up] = columns_.open();
    const bool way_out[] = {bool(to_right >> last), bool(to_left & 1), bool(to_down >> last),
                            bool(to_up & 1)};
    Search search{.open = {to_right, to_left, transposed(to_down), transposed(to_up)}};

#pragma unroll
    for (Label& label : label_) label = no_way;
    Bits front = with_deficit_;
    for (Label level = 0;;) {
      search.flood(front);
      if (level == 0) near_ = search.reached;

      Label offer[side_count];
#pragma unroll
      for (int side = 0; side < side_count; ++side) {
        if (on_rim(search.reached, side)) label_[side] = min(label_[side], level);
        offer[side] = way_out[side] && label_[side] == no_way ? beyond_[side] : no_way;
      }
      const Label best = warp_min(min(min(offer[right], offer[left]), min(offer[down], offer[up])));
      if (best >= ceiling_) return search;

      level = best + 1;
      front = 0;
#pragma unroll
      for (int side = 0; side < side_count; ++side) {
        const Bits exits = rim_pixels(offer[side] == best, side);
        search.downhill[side] |= exits;
        front |= exits;
      }
    }
  }

  __device__ Outflow push(const Search& search) {
    // Excess that a deficit cannot absorb moves on to the next deficits, without waiting for a
    // relabel at each pixel.
    Bits allowed[side_count];
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      const Bits behind =
          (next_to(with_deficit_, side) & inner(side)) | rim_pixels(beyond_[side] == 0, side);
      allowed[side] = search.downhill[side] | (with_deficit_ & behind);
    }
    const Bits downward = transposed(allowed[down]);
    const Bits upward = transposed(allowed[up]);
    Outflow outflow;
#pragma unroll 1
    for (int turn = 0; turn < turns_per_push; ++turn) {
      Folded row = excess_.row();
      outflow.row += rows_.sweep(row, {allowed[right], allowed[left]});
      excess_.set_row(row);
      __syncwarp();
      Folded column = excess_.column();
      outflow.column += columns_.sweep(column, {downward, upward});
      excess_.set_column(column);
      __syncwarp();
    }
    changed_ = true;
    return outflow;
  }

  __device__ void publish_labels() const {
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      shared_word(workspace_.rim(tile_).label[side][lane()]).store(label_[side], relaxed);
    }
  }

  __device__ void send(Outflow ends) {
    const unsigned outflow[] = {ends.row >> 16, ends.row & 0xffff, ends.column >> 16,
                                ends.column & 0xffff};
    int receiver = -1;
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      if (!any_lane(outflow[side] != 0)) continue;
      sent_[side] += outflow[side];
      workspace_.rim(tile_).sent[side][lane()] = sent_[side];
      if (lane() == side) receiver = workspace_.neighbour(tile_, side);
    }
    dispatcher_.call_for(receiver);
  }

  __device__ void finish(const Search& search, bool can_push) {
    TileBits& outline = workspace_.outline(tile_);
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      outline.open[side][lane()] = search.open[side];
      workspace_.rim(tile_).received[side][lane()] = received_[side];
    }
    outline.excess[lane()] = with_excess_;
    outline.near[lane()] = near_;

    const bool all_near = !any_lane(~near_ != 0);
    if (lane() == 0) {
      if (can_push) workspace_.insert(active, tile_);
      if (!all_near) workspace_.insert(unresolved, tile_);
      if (changed_) workspace_.insert(flowing, tile_);
    }
    if (changed_) save(workspace_.flows(tile_));
    leave();
  }

  /// Checks once more for flow, since neighbours do not queue a tile while it is claimed.
  __device__ void leave() const {
    __syncwarp();
    if (lane() == 0) workspace_.release(tile_);
    __syncwarp();
    const bool missed = any_lane(pending_inflow(right) | pending_inflow(left) |
                                 pending_inflow(down) | pending_inflow(up));
    dispatcher_.call_for(missed && lane() == 0 ? tile_ : -1);
  }

  __device__ void save(Flows& flows) const {
    rows_.save(flows.rows);
    columns_.save(flows.columns);
    excess_.row().save(flows.excess);
  }

  const Workspace workspace_;
  const int tile_;
  ExcessTile& excess_;
  Dispatcher dispatcher_;
  const Label ceiling_;
  Line rows_, columns_;
  Label beyond_[side_count];
  Label label_[side_count];
  std::uint16_t sent_[side_count];
  std::uint16_t received_[side_count];
  Bits with_deficit_, with_excess_, near_;
  bool changed_ = false;
};

}  // namespace cutwater::gpu::cut
