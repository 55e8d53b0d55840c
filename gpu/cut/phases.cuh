#pragma once

#include "gpu/cut/queue.cuh"
#include "gpu/cut/tuning.cuh"

/// The order of a solve. A frame goes through phases, each of which starts with a visit to every
/// tile of some set. The warp that ends a phase's last visit queues the next phase, so frames never
/// wait for each other and warps need not all be resident: any number of them gets the work done.
namespace cutwater::gpu::cut {

/// Chooses and queues a frame's next phase. No other warp touches the frame meanwhile.
class PhaseController {
 public:
  __device__ PhaseController(const VisitQueue& queue, const Problem& problem, int frame)
      : queue_(queue),
        workspace_(problem.workspace),
        verdict_(*problem.outcome),
        frame_(frame),
        progress_(workspace_.progress()),
        queue_full_(queue.nearly_full()) {
    for (int word = lane(); word < workspace_.set_words(); word += warp_size) {
#pragma unroll
      for (int which = active; which <= frontier; ++which) {
        in_lane_[which] += __popc(workspace_.set(TileSet(which))[word]);
      }
    }
  }

  __device__ void start_slice() {
    progress_.slice_ends = now() + queue_.slice;
    choose_phase();
  }

  __device__ void next_phase() {
    if (queue_full_ || now() > progress_.slice_ends) return end();
    choose_phase();
  }

 private:
  __device__ void choose_phase() {
    const bool any_active = any_lane(in_lane_[active]);
    if (progress_.hop == 0) {
      if (any_active && now() < progress_.discharging_ends) return visit<active>();
      if (any_lane(in_lane_[unresolved])) return relabel<unresolved>();
    } else if (any_lane(in_lane_[frontier])) {
      // A relabel may stop short once it has found work, but only a whole one can end the solve.
      if (!any_active || progress_.hop < hops_in(progress_.round)) return relabel<frontier>();
      for (int word = lane(); word < workspace_.set_words(); word += warp_size) {
        workspace_.set(frontier)[word] = 0;
      }
    }
    if (!any_active) {
      progress_.solved = true;
      return end();
    }
    ++progress_.round;
    progress_.discharging_ends = now() + discharging_in(progress_.round, progress_.hop);
    progress_.ceiling = progress_.hop + label_headroom;
    progress_.hop = 0;
    visit<active>();
  }

  template <TileSet which>
  __device__ void relabel() {
    ++progress_.hop;
    visit<which>();
  }

  template <TileSet which>
  __device__ void visit() {
    const int through_lane = running_sum(in_lane_[which]);
    const int count = from_lane(last, through_lane);
    progress_.visits_open = count;
    save();

    // The set is copied and cleared, because the first visits refill it while the last are being
    // queued.
    Bits* const queued = workspace_.set(being_queued);
    for (int word = lane(); word < workspace_.set_words(); word += warp_size) {
      queued[word] = workspace_.set(which)[word];
      if (which == active) workspace_.set(claimed)[word] = queued[word];
      if (which != unresolved) workspace_.set(which)[word] = 0;
    }
    int slot = queue_.reserve(count) + through_lane - in_lane_[which];
    for (int word = lane(), left = in_lane_[which]; left > 0; word += warp_size) {
      for (Bits tiles = queued[word]; tiles != 0; tiles &= tiles - 1, --left) {
        const std::uint32_t tile = word * warp_size + __ffs(tiles) - 1;
        queue_.fill(slot++, {progress_.hop, tile, frame_, Visit::tile_visit});
      }
    }
  }

  /// Reports to the host that the frame is solved or out of time, so that it can queue more work
  /// while the mask is written. The last frame to end tells all warps to exit.
  __device__ void end() {
    save();
    if (lane() == 0) {
      cuda::atomic_ref<SliceOutcome>(verdict_).store(
          progress_.solved ? SliceOutcome::solved : SliceOutcome::yielded, relaxed);
    }
    const int ended = from_lane(0, lane() == 0 ? atomicAdd(&queue_.counters->frames_ended, 1) : 0);
    if (ended + 1 < queue_.frames) return;
    const int first = queue_.reserve(queue_.warps);
    for (int i = lane(); i < queue_.warps; i += warp_size) {
      queue_.fill(first + i, {.kind = Visit::stop});
    }
  }

  __device__ void save() const {
    __syncwarp();
    if (lane() == 0) workspace_.progress() = progress_;
  }

  const VisitQueue& queue_;
  const Workspace workspace_;
  SliceOutcome& verdict_;
  const std::uint32_t frame_;
  SolveProgress progress_;
  const bool queue_full_;
  int in_lane_[frontier + 1] = {};  ///< How many tiles of each set lie in this lane's words.
};

/// Lets a discharge queue more discharges within its phase, so that flow moves on as soon as it
/// can. Tiles that are requested too late stay `active` for the next phase.
class Dispatcher {
 public:
  __device__ Dispatcher(const VisitQueue& queue, const Workspace& workspace, int frame)
      : queue_(queue),
        workspace_(workspace),
        frame_(frame),
        phase_ends_(min(workspace.progress().discharging_ends, workspace.progress().slice_ends)) {}

  /// Between two calls of this, a warp may request a tile and its neighbours, once each.
  __device__ void look_at_clock() { late_ = queue_.nearly_full() || now() > phase_ends_; }
  __device__ bool late() const { return late_; }

  /// Each lane names a tile, or -1. A discharge of it will see what this warp has written.
  __device__ void call_for(int tile) const {
    __syncwarp();
    if (tile >= 0 && late_) {
      workspace_.insert(active, tile);
    } else if (tile >= 0 && workspace_.claim(tile)) {
      shared_word(workspace_.progress().visits_open).fetch_add(1, relaxed);
      queue_.add({0, static_cast<std::uint32_t>(tile), frame_, Visit::tile_visit});
    }
    __syncwarp();
  }

 private:
  const VisitQueue& queue_;
  const Workspace& workspace_;
  const std::uint32_t frame_;
  const Nanoseconds phase_ends_;
  bool late_ = false;
};

/// Ends a visit, and says whether it was the last of its phase.
__device__ inline bool end_visit(const Workspace& workspace) {
  __syncwarp();
  int open = 0;
  if (lane() == 0) {
    open = shared_word(workspace.progress().visits_open).fetch_sub(1, acquire_release);
  }
  __syncwarp();
  return from_lane(0, open) == 1;
}

}  // namespace cutwater::gpu::cut
