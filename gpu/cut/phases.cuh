#pragma once

#include <cuda/std/bit>

#include "gpu/cut/tuning.cuh"
#include "gpu/cut/workspace.cuh"

/// The order of a solve. A frame goes through phases, each a visit to every tile of some set. The
/// warp that ends a phase's last visit queues the next phase, so frames never wait for each other
/// and warps need not all be resident: any number of them gets the work done.
namespace cutwater::gpu::cut {

/// A slot of the queue. All zeros while empty.
struct alignas(8) Visit {
  enum Kind : std::uint32_t { none, tile_visit, go_home };

  Label hop;  ///< 0 for a discharge.
  std::uint32_t tile : 22;
  std::uint32_t frame : 8;
  Kind kind : 2;
};

/// Zero before each launch.
struct QueueCounters {
  int taken;
  int written;
  int frames_ended;
};

/// A queue that never wraps, since a frame yields before it would use more than its share of the
/// slots. Each waiting warp watches a slot of its own, and empties it for the next launch.
struct Queue {
  QueueCounters* counters;
  Visit* slots;
  int frames;
  int warps;
  std::uint64_t slice_nanoseconds;

  static constexpr int slots_for(const Workspace& workspace) {
    return 32 * workspace.tile_count() + 1024;
  }

  /// The first tickets, one for each frame, have no slot: they start that frame.
  __device__ int take_ticket() const {
    return from_lane(0, lane() == 0 ? atomicAdd(&counters->taken, 1) : 0);
  }

  __device__ Visit await(int ticket) const {
    auto slot = shared_word(reinterpret_cast<std::uint64_t&>(slots[ticket - frames]));
    std::uint64_t word = 0;
    if (lane() == 0) {
      while (slot.load(relaxed) == 0) __nanosleep(20);
      word = slot.exchange(0, cuda::memory_order_acquire);
    }
    __syncwarp();
    return cuda::std::bit_cast<Visit>(from_lane(0, word));
  }

  /// Returns the first of `count` slots. What the warp has written so far is visible to whoever
  /// takes them.
  __device__ int reserve(int count) const {
    const int first = lane() == 0 ? atomicAdd(&counters->written, count) : 0;
    __syncwarp();
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    return from_lane(0, first);
  }

  __device__ void fill(int slot, Visit visit) const {
    shared_word(reinterpret_cast<std::uint64_t&>(slots[slot]))
        .store(cuda::std::bit_cast<std::uint64_t>(visit), relaxed);
  }
};

/// Steers one frame between two phases, when no other warp touches it.
class Conductor {
 public:
  __device__ Conductor(const Queue& queue, const Workspace& workspace, int frame)
      : queue_(queue), workspace_(workspace), frame_(frame), progress_(workspace.progress()) {
    for (int word = lane(); word < workspace.set_words(); word += warp_size) {
#pragma unroll
      for (int which = active; which <= frontier; ++which) {
        in_lane_[which] += __popc(workspace.set(TileSet(which))[word]);
      }
    }
  }

  __device__ void start_slice() {
    progress_.deadline = now() + queue_.slice_nanoseconds;
    progress_.visits_left = Queue::slots_for(workspace_);
    choose_phase();
  }

  __device__ void next_phase() {
    if (progress_.visits_left < workspace_.tile_count() || now() > progress_.deadline) return end();
    choose_phase();
  }

 private:
  __device__ void choose_phase() {
    const bool any_active = any_lane(in_lane_[active]);
    if (progress_.hop == 0) {
      if (any_active && progress_.discharges < discharges_in(progress_.round)) return discharge();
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
    progress_.hop = 0;
    progress_.discharges = 0;
    ++progress_.round;
    discharge();
  }

  __device__ void discharge() {
    ++progress_.discharges;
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
    progress_.visits_left -= count;
    save();

    // The set moves aside, because the first visits refill it while the last are being queued.
    Bits* const queued = workspace_.set(being_queued);
    for (int word = lane(); word < workspace_.set_words(); word += warp_size) {
      queued[word] = workspace_.set(which)[word];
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

  /// Solved or out of time. The last frame to end sends the warps home.
  __device__ void end() {
    save();
    const int ended = from_lane(0, lane() == 0 ? atomicAdd(&queue_.counters->frames_ended, 1) : 0);
    if (ended + 1 < queue_.frames) return;
    const int first = queue_.reserve(queue_.warps);
    for (int i = lane(); i < queue_.warps; i += warp_size) {
      queue_.fill(first + i, {.kind = Visit::go_home});
    }
  }

  __device__ void save() const {
    __syncwarp();
    if (lane() == 0) workspace_.progress() = progress_;
  }

  __device__ static std::uint64_t now() {
    std::uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return from_lane(0, nanoseconds);
  }

  const Queue& queue_;
  const Workspace workspace_;
  const std::uint32_t frame_;
  Progress progress_;
  int in_lane_[frontier + 1] = {};  ///< How many tiles of each set lie in this lane's words.
};

/// Ends a visit, and says whether it was the last of its phase.
__device__ inline bool end_visit(const Workspace& workspace) {
  __syncwarp();
  int open = 0;
  if (lane() == 0) {
    open = shared_word(workspace.progress().visits_open).fetch_sub(1, cuda::memory_order_acq_rel);
  }
  __syncwarp();
  return from_lane(0, open) == 1;
}

}  // namespace cutwater::gpu::cut
