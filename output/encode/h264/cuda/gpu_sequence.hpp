#pragma once

#include <optional>

#include "output/encode/h264/cuda/passes.hpp"
#include "output/encode/h264/sequence.hpp"

namespace cutwater::h264 {

/// The buffers that pictures need only while they are coded, which a GPU's streams share.
struct GpuPools {
  explicit GpuPools(int gpu);

  int device;
  BufferPool on_device;
  BufferPool pinned;
};

/// Takes one stream's pictures through the GPU, one at a time. A picture needs one job as a rule,
/// and more if it is postponed or turns out too large.
class GpuSequence {
 public:
  GpuSequence(const Settings& settings, GpuPools& pools);

  /// Whether the next job for `input` has a long wavefront, or is not the picture's first.
  bool is_slow(const Input& input) const { return task_ || sequence_.needs_keyframe(input); }

  /// The next job for `input`, to be queued on `stream`. One that `may_postpone` stays short.
  GpuJob prepare(const Input& input, const gpu::Stream& stream, bool may_postpone);

  /// For when that job has run. Returns nothing if the picture needs another.
  std::optional<AccessUnit> collect();

  /// Gives the picture up. No job may still be running.
  void abandon() { task_.reset(); }

  const Sequence& sequence() const { return sequence_; }

 private:
  struct Task {
    Picture source;
    Buffer scratch;
    Buffer outcome;
    bool postponed = false;
  };

  GpuPools& pools_;
  Sequence sequence_;
  std::optional<Task> task_;
};

}  // namespace cutwater::h264
