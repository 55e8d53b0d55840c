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

  /// What the next job for `input` is. A `hard` one goes on with a P picture, or codes it again.
  enum JobKind { ordinary, hard, keyframe };
  JobKind next_job(const Input& input) const {
    if (buffers_) return buffers_->keyframe ? keyframe : hard;
    return sequence_.needs_keyframe(input) ? keyframe : ordinary;
  }

  /// The next job for `input`, to be queued on `stream`. One that `may_postpone` stays short.
  GpuJob prepare(const Input& input, const gpu::Stream& stream, bool may_postpone);

  /// For when that job has run. Returns nothing if the picture needs another.
  std::optional<AccessUnit> collect();

  /// Gives the picture up. No job may still be running.
  void abandon() { buffers_.reset(); }

  const Sequence& sequence() const { return sequence_; }

 private:
  struct PictureBuffers {
    Picture source;
    Buffer scratch;
    Buffer outcome;
    bool keyframe = false;
    bool postponed = false;
  };

  GpuPools& pools_;
  Sequence sequence_;
  std::optional<PictureBuffers> buffers_;
};

}  // namespace cutwater::h264
