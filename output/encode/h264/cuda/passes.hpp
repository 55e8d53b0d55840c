#pragma once

#include <functional>
#include <span>

#include "gpu/runtime/handles.hpp"
#include "output/encode/h264/coding/job.hpp"

namespace cutwater::h264 {

/// The macroblocks that the intra pass has to code.
struct IntraQueue {
  int size;
  int detailed;  ///< Those that are also tried as Intra4x4, which takes far longer.
  int taken;
};

/// What comes back to the host, in pinned memory. The slice's words follow it.
struct alignas(128) GpuOutcome {
  SliceSummary summary;
  bool postponed;  ///< The job stopped before its intra pass.

  CUTWATER_PORTABLE std::uint32_t* slice() { return reinterpret_cast<std::uint32_t*>(this + 1); }
};

struct GpuJob : PictureJob {
  IntraQueue* queue;
  int* queued;   ///< The macroblocks, each after those that it needs.
  int* pending;  ///< For each macroblock, not 0 while it is still to be coded.
  GpuOutcome* outcome;
  int detailed_limit;  ///< More detailed trials postpone the job, so that it does not hold up its
                       ///< batch.
  bool resumed;        ///< The job goes on from where it was postponed.

  constexpr bool postponed() const { return queue->detailed > detailed_limit; }
};

inline constexpr int max_batch = 16;

/// Queues all the kernels for up to `max_batch` pictures. `after_pass` gets each one's name.
void queue_passes(std::span<const GpuJob> jobs, const gpu::Stream& stream,
                  const std::function<void(const char*)>& after_pass = {});

}  // namespace cutwater::h264
