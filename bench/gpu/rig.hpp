#pragma once

#include <vector>

#include "bench/pictures.hpp"
#include "gpu/runtime/handles.hpp"

namespace cutwater::bench {

/// Microseconds for one frame.
struct FrameTimes {
  double batched = 0;  ///< When all frames share their launches.
  double alone = 0;    ///< When each has its own.
};

/// 64 distinct frames of 1080p noise on a GPU: far more than its cache holds. They lie one below
/// the other, so that a peer can take them as one tall image. One thread uses it.
class Rig {
 public:
  static constexpr int frames = 64;

  explicit Rig(int device);

  /// Runs the stages through the daemon's steps and executor, and checks what comes out. No stage
  /// may keep state or look further than 16 rows.
  FrameTimes time(const Stages& stages);
  FrameTimes time_plain_copy();

  /// The luma of all frames. It, and each `new_tall_plane`, may be read 16 pixels past any edge.
  Plane tall_luma() const { return on_device_.y; }
  OwnedPlane new_tall_plane();

  BufferPool& pool() { return pool_; }
  const gpu::Stream& stream() const { return stream_; }

 private:
  void check(const Stages& stages, const std::vector<Frame>& outputs);

  BufferPool host_pool_;
  BufferPool pool_;
  gpu::Stream stream_;
  Picture on_host_;
  Picture on_device_;
};

}  // namespace cutwater::bench
