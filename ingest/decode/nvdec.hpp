#pragma once

#include <memory>
#include <mutex>

#include "core/picture/picture.hpp"
#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {

/// One decoder's share of a GPU: a stream, and a pool of pictures. It belongs to the thread that
/// made it. Frames are copied out of NVDEC's NV12 surfaces at once, so that it needs few.
class Nvdec {
 public:
  virtual ~Nvdec() = default;

  /// For a codec's `hw_device_ctx`. This object must outlive that codec.
  virtual AVBufferRef* device() const = 0;
  /// To hold while a codec opens NVDEC, which takes the driver's locks for about 0.1 s. Many
  /// decoders that open together would keep them from the cameras that already run.
  virtual std::unique_lock<std::mutex> turn_to_open() const = 0;
  /// The surface's planes, complete, in GPU memory.
  virtual Picture planes_of(const AVFrame& surface) = 0;
  /// The same frame in host memory.
  virtual ffmpeg::FramePtr download(const AVFrame& surface) = 0;
};

/// Throws an Error if the GPU cannot be used.
std::unique_ptr<Nvdec> open_nvdec(int cuda_device);

}  // namespace cutwater::ingest
