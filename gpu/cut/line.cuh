#pragma once

#include "gpu/cut/folded.cuh"

namespace cutwater::gpu::cut {

/// The residual capacities along one row or column of a tile, in one lane's registers. Folded, both
/// ends of the line move at once: first towards the middle, then on towards the other end.
class Line {
 public:
  /// `cost(i)` is that of the pair (i, i + 1), from i = -1.
  template <class Cost>
  __device__ void start(Cost cost) {
    inward_ = Folded::of([&](int i) { return pair_of(cost(i), cost(last - i - 1)); });
    outward_ =
        Folded::of([&](int i) { return i == 0 ? pair_of(cost(-1), cost(last)) : inward_[i - 1]; });
  }

  __device__ void load(const SavedLines& saved) {
    inward_ = Folded::load(saved.inward);
    outward_ = Folded::load(saved.outward);
  }

  __device__ void save(SavedLines& saved) const {
    inward_.save(saved.inward);
    outward_.save(saved.outward);
  }

  /// Flow that entered the tile adds residual capacity in the opposite direction.
  __device__ void receive(int at_start, int at_end) { outward_[0] += pair_of(at_start, at_end); }

  /// Pixels that can, or may, push to the next pixel and to the one before.
  struct Directions {
    Bits forward, backward;
  };

  __device__ Directions open() const {
    const auto [forward, backward] = exchange_halves(inward_.positive(), outward_.positive());
    return {forward, backward};
  }

  /// Pushes from each pixel in turn, so that excess can cross the whole tile in one call. Returns
  /// what left the tile at the line's start and at its end.
  __device__ Pair sweep(Folded& excess, Directions allowed) {
    const auto [to_middle, to_ends] = exchange_halves(allowed.forward, allowed.backward);
    const FoldedBits may_go_in(to_middle);
    const FoldedBits may_go_out(to_ends);
    constexpr int middle = half_side - 1;

#pragma unroll
    for (int i = 0; i < middle; ++i) {
      give(excess[i + 1], outward_[i + 1], take(excess[i], inward_[i], may_go_in[i]));
    }
    const Pair crossing = take(excess[middle], inward_[middle], may_go_in[middle]);
    give(excess[middle], inward_[middle], __byte_perm(crossing, 0, 0x1032));
#pragma unroll
    for (int i = middle; i > 0; --i) {
      give(excess[i - 1], inward_[i - 1], take(excess[i], outward_[i], may_go_out[i]));
    }
    return take(excess[0], outward_[0], may_go_out[0]);
  }

 private:
  /// In the line's second half, forward is outward and backward is inward.
  __device__ static uint2 exchange_halves(Bits a, Bits b) {
    return {__byte_perm(a, b, 0x7610), __byte_perm(b, a, 0x7610)};
  }

  __device__ static Pair take(Pair& excess, Pair& room, Pair allowed) {
    const Pair flow = __vimin_s16x2_relu(excess, room & allowed);
    excess -= flow;
    room -= flow;
    return flow;
  }

  __device__ static void give(Pair& excess, Pair& room_back, Pair flow) {
    excess = __vadd2(excess, flow);
    room_back += flow;
  }

  Folded inward_;
  Folded outward_;  ///< The first pair's edges leave the tile.
};

}  // namespace cutwater::gpu::cut
