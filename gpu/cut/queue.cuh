#pragma once

#include <bit>

#include "gpu/cut/workspace.cuh"

namespace cutwater::gpu::cut {

/// A slot of the queue. All zeros while empty.
struct alignas(8) Visit {
  enum Kind : std::uint32_t { none, tile_visit, stop };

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

/// A queue that never wraps, since frames yield once it is nearly full. Each waiting warp watches a
/// slot of its own, and empties it for the next launch.
struct VisitQueue {
  QueueCounters* counters;
  Visit* slots;
  int frames;
  int warps;
  int tiles;  ///< Of all the frames.
  Nanoseconds slice;

  constexpr int nearly_full_at() const { return 32 * tiles + 1024; }
  /// The slots that may be used after the last check for a full queue: all tiles of each frame, a
  /// tile and its neighbours for each warp, and an exit signal for each warp.
  constexpr int slot_count() const {
    return nearly_full_at() + tiles + warps * (1 + side_count) + warps;
  }
  __device__ bool nearly_full() const {
    return any_lane(shared_word(counters->written).load(relaxed) > nearly_full_at());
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
    return std::bit_cast<Visit>(from_lane(0, word));
  }

  /// Returns the first of `count` slots. What the warp has written so far is visible to whoever
  /// takes them.
  __device__ int reserve(int count) const {
    const int first = lane() == 0 ? atomicAdd(&counters->written, count) : 0;
    __syncwarp();
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    return from_lane(0, first);
  }

  __device__ void fill(int slot, Visit visit, cuda::memory_order order = relaxed) const {
    shared_word(reinterpret_cast<std::uint64_t&>(slots[slot]))
        .store(std::bit_cast<std::uint64_t>(visit), order);
  }

  /// Reserves and fills one slot, for this lane alone.
  __device__ void add(Visit visit) const {
    fill(atomicAdd(&counters->written, 1), visit, cuda::memory_order_release);
  }
};

}  // namespace cutwater::gpu::cut
