#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/cut/warp.cuh"
#include "stages/cut_graph.hpp"

/// The state of one frame's solve. A positive bias is excess to be pushed, a negative one a deficit
/// that absorbs it. At the end no excess can reach a deficit, and the pixels that can are the
/// background.
namespace cutwater::gpu::cut {

/// One warp works on one tile at a time.
inline constexpr int tile_side = warp_size;
inline constexpr int half_side = tile_side / 2;
inline constexpr int last = tile_side - 1;

enum Side { right, left, down, up, side_count };

constexpr int opposite(int side) { return side ^ 1; }

/// How many tile borders a pixel's shortest way to a deficit crosses.
using Label = std::uint32_t;
inline constexpr Label no_way = 0xffffffff;

/// A tile's rim, by side and place along it. Only the tile writes here; its neighbours read.
struct Rim {
  Label label[side_count][tile_side];
  /// Running totals that wrap. A tile that has received less than was sent takes up the rest on
  /// its next pass, so neighbours can push across one edge at once without locks.
  volatile std::uint16_t sent[side_count][tile_side];
  std::uint16_t received[side_count][tile_side];
};

/// A tile as its last discharge left it, one word a row: all that a relabel needs.
struct TileBits {
  Bits open[side_count][tile_side];  ///< The edge to that side can carry more.
  Bits excess[tile_side];
  Bits near[tile_side];     ///< Has a way to a deficit within the tile.
  Bits reached[tile_side];  ///< Has any way to one, as far as the relabel has come.
};

/// The `Folded` numbers of all lanes, interleaved.
using SavedPairs = std::uint32_t[half_side][tile_side];

struct SavedLines {
  SavedPairs inward, outward;
};

/// A tile's residual graph, once some flow has moved in it.
struct Flows {
  SavedPairs excess;
  SavedLines rows, columns;
};

/// Where the solve stands between two phases.
struct SolveProgress {
  int round;
  Label hop;        ///< The label that the relabel is handing out, or 0 while discharging.
  Label ceiling;    ///< Discharges give out no higher label in this round.
  int visits_open;  ///< Of the present phase.
  bool solved;
  Nanoseconds discharging_ends;  ///< For this round.
  Nanoseconds slice_ends;
};

/// Sets of tiles, one bit each.
enum TileSet {
  active,      ///< May have excess with a way to a deficit.
  unresolved,  ///< Have had pixels with no way to one within the tile.
  frontier,    ///< Lie next to pixels that the relabel has just reached.
  flowing,     ///< Have their `Flows` written; the others' are still the graph's.
  claimed,     ///< Are being discharged, or queued for it.
  being_queued,
  set_count
};

/// Views of all of a solve's arrays, in one allocation.
class Workspace {
 public:
  constexpr Workspace(void* memory, Size size)
      : memory_(static_cast<std::byte*>(memory)),
        across_(divide_up(size.width, tile_side)),
        count_(across_ * divide_up(size.height, tile_side)) {}

  Workspace() = default;

  constexpr std::size_t bytes() const { return progress_offset() + sizeof(SolveProgress); }
  constexpr int tile_count() const { return count_; }
  constexpr int set_words() const { return divide_up(count_, warp_size); }

  __device__ Flows& flows(int tile) const { return at<Flows>(0)[tile]; }
  __device__ Rim& rim(int tile) const { return at<Rim>(count_ * sizeof(Flows))[tile]; }
  __device__ TileBits& outline(int tile) const {
    return at<TileBits>(count_ * (sizeof(Flows) + sizeof(Rim)))[tile];
  }
  __device__ Bits* set(TileSet which) const {
    return at<Bits>(sets_offset()) + which * set_words();
  }
  __device__ SolveProgress& progress() const { return *at<SolveProgress>(progress_offset()); }

  __device__ void insert(TileSet which, int tile) const {
    shared_word(set(which)[tile / warp_size]).fetch_or(1U << tile % warp_size, relaxed);
  }
  __device__ bool contains(TileSet which, int tile) const {
    return shared_word(set(which)[tile / warp_size]).load(relaxed) >> tile % warp_size & 1;
  }

  /// Returns whether the caller got the claim. If not, its holder will see the caller's writes
  /// after releasing it.
  __device__ bool claim(int tile) const {
    const Bits bit = 1U << tile % warp_size;
    return !(shared_word(set(claimed)[tile / warp_size]).fetch_or(bit, acquire_release) & bit);
  }
  __device__ void release(int tile) const {
    shared_word(set(claimed)[tile / warp_size])
        .fetch_and(~(1U << tile % warp_size), acquire_release);
  }

  /// The tile's first pixel.
  __device__ int2 corner(int tile) const {
    return {tile % across_ * tile_side, tile / across_ * tile_side};
  }

  /// The tile on that side, or -1.
  __device__ int neighbour(int tile, int side) const {
    if (side == right) return tile % across_ + 1 < across_ ? tile + 1 : -1;
    if (side == left) return tile % across_ > 0 ? tile - 1 : -1;
    const int other = side == down ? tile + across_ : tile - across_;
    return other >= 0 && other < count_ ? other : -1;
  }

  /// The label across the border from this lane's place on that side.
  __device__ Label label_beyond(int tile, int side) const {
    const int other = neighbour(tile, side);
    return other < 0 ? no_way : shared_word(rim(other).label[opposite(side)][lane()]).load(relaxed);
  }

 private:
  constexpr std::size_t sets_offset() const {
    return count_ * (sizeof(Flows) + sizeof(Rim) + sizeof(TileBits));
  }
  constexpr std::size_t progress_offset() const {
    return sets_offset() + round_up(set_count * set_words() * sizeof(Bits), alignof(SolveProgress));
  }
  template <class T>
  __device__ T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(memory_ + offset);
  }

  std::byte* memory_ = nullptr;
  int across_ = 0;
  int count_ = 0;
};

/// How a frame's time slice ended.
enum class SliceOutcome : int { pending, yielded, solved };

/// One frame as the kernels see it.
struct Problem {
  CutGraph graph;
  Plane mask;
  Workspace workspace;
  SliceOutcome* outcome;  ///< In pinned memory.
  bool resumed;
};

}  // namespace cutwater::gpu::cut
