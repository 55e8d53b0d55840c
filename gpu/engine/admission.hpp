#pragma once

#include <memory>

#include "core/base/time.hpp"
#include "core/picture/buffer_pool.hpp"
#include "stages/stages.hpp"

namespace cutwater::gpu {

/// Keeps a camera that does not fit in GPU memory from taking what the others need. When memory is
/// short, the first frame after a change of size or stages is a trial. It allocates from a pool of
/// its own, which may not touch the reserve and is freed afterwards. Only the lane that holds the
/// camera's turn may call this.
class Admission {
 public:
  /// The pool for a trial, or null if the frame may use `shared`. Throws soon after a failed trial.
  std::unique_ptr<BufferPool> admit(Size size, const std::shared_ptr<const Stages>& stages,
                                    BufferPool& shared, int device);
  /// The frame has been through its stages.
  void pass() { passed_ = true; }

 private:
  [[noreturn]] void refuse() const;

  Size size_;
  std::shared_ptr<const Stages> stages_;
  bool passed_ = false;
  Clock::time_point next_trial_;
};

}  // namespace cutwater::gpu
