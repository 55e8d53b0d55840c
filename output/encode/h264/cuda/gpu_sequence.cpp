#include "output/encode/h264/cuda/gpu_sequence.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "gpu/runtime/memory.hpp"
#include "output/encode/h264/workspace.hpp"

namespace cutwater::h264 {
namespace {

/// A picture with more Intra4x4 trials than this takes nearly as long as a keyframe.
int quick_detailed_limit(const PictureJob& job) { return std::max(job.count() / 4, 1024); }

void lay_out(GpuJob& job, Arena& arena) {
  lay_out_scratch(job, arena);
  job.queue = arena.take<IntraQueue>(1);
  job.queued = arena.take<int>(job.count());
  job.pending = arena.take<int>(job.count());
}

/// A new stream leaves the GPU's reserve to those that run. Its scratch is about twice its history.
Buffer allocate_history(GpuPools& pools, std::size_t bytes) {
  if (gpu::spare_bytes() < 3 * bytes) {
    throw Error("another H.264 encoder does not fit in the GPU's free memory");
  }
  return pools.on_device.allocate(bytes);
}

}  // namespace

GpuPools::GpuPools(int gpu)
    : device(gpu), on_device(gpu::device_allocator(gpu)), pinned(gpu::pinned_allocator(gpu)) {}

GpuSequence::GpuSequence(const Settings& settings, GpuPools& pools)
    : pools_(pools),
      sequence_(settings, [&pools](std::size_t bytes) { return allocate_history(pools, bytes); }) {}

GpuJob GpuSequence::prepare(const Input& input, const gpu::Stream& stream, bool may_postpone) {
  if (!buffers_) {
    sequence_.begin(input);
    const Picture& picture = input.picture;
    buffers_ = PictureBuffers{
        picture.memory == Memory::device
            ? picture
            : gpu::copy_picture(picture, pools_.on_device, Memory::device, stream.get())};
  }
  GpuJob job{sequence_.job(buffers_->source.planes())};
  if (!buffers_->scratch) {
    buffers_->keyframe = job.keyframe;
    Arena needed;
    lay_out(job, needed);
    buffers_->scratch = pools_.on_device.acquire(needed.used());
    buffers_->outcome =
        pools_.pinned.acquire(sizeof(GpuOutcome) + max_slice_words(job) * sizeof(std::uint32_t));
  }
  Arena arena(buffers_->scratch.get());
  lay_out(job, arena);
  job.outcome = static_cast<GpuOutcome*>(buffers_->outcome.get());
  job.detailed_limit = may_postpone ? quick_detailed_limit(job) : job.count();
  job.resumed = buffers_->postponed;
  return job;
}

std::optional<AccessUnit> GpuSequence::collect() {
  GpuOutcome& outcome = *static_cast<GpuOutcome*>(buffers_->outcome.get());
  buffers_->postponed = outcome.postponed;
  if (outcome.postponed) return std::nullopt;
  std::optional<AccessUnit> unit = sequence_.finish(outcome.summary, outcome.slice());
  if (unit) buffers_.reset();
  return unit;
}

}  // namespace cutwater::h264
