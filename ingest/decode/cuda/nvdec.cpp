#include "ingest/decode/nvdec.hpp"

#include <map>
#include <utility>

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

#include "core/base/error.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/driver_context.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "gpu/runtime/nv12.hpp"

namespace cutwater::ingest {
namespace {

/// Pictures that a camera needs at once: one being decoded, and one in each lane.
constexpr std::size_t first_pictures = 4;

/// FFmpeg crops a surface at the right and the bottom, and leaves the other two sides to us.
gpu::Nv12 visible_part(const AVFrame& surface) {
  const int left = static_cast<int>(surface.crop_left);
  const int top = static_cast<int>(surface.crop_top);
  const Size size{surface.width - left, surface.height - top};
  const Size chroma = chroma_size(size);
  return {{surface.data[0] + top * surface.linesize[0] + left, surface.linesize[0], size.width,
           size.height},
          {surface.data[1] + top / 2 * surface.linesize[1] + left, surface.linesize[1],
           2 * chroma.width, chroma.height}};
}

std::mutex& opening_mutex(int device) {
  static std::mutex mutex;
  static std::map<int, std::mutex> by_device;
  const std::lock_guard lock(mutex);
  return by_device[device];
}

class CudaNvdec final : public Nvdec {
 public:
  explicit CudaNvdec(int cuda_device)
      : stream_(cuda_device),
        pool_(gpu::device_allocator(cuda_device)),
        device_(ffmpeg::allocated(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA))) {
    auto& cuda = *static_cast<AVCUDADeviceContext*>(
        reinterpret_cast<AVHWDeviceContext*>(device_->data)->hwctx);
    cuda.cuda_ctx = gpu::current_context();
    cuda.stream = stream_.get();
    ffmpeg::check(av_hwdevice_ctx_init(device_.get()), "share the GPU with FFmpeg");
  }

  AVBufferRef* device() const override { return device_.get(); }

  std::unique_lock<std::mutex> turn_to_open() const override {
    return std::unique_lock(opening_mutex(stream_.device()));
  }

  Picture planes_of(const AVFrame& surface) override {
    const gpu::Nv12 from = visible_part(surface);
    // The decoder has now allocated its surfaces. If that left too little, software takes over.
    if (std::exchange(size_, from.y.size()) != from.y.size() &&
        gpu::spare_bytes() < first_pictures * from.y.size().area() * 3 / 2) {
      throw Error("too little GPU memory is free for NVDEC");
    }
    Picture picture = Picture{.memory = Memory::device}.blank_like(pool_, from.y.size());
    // The driver finishes MJPEG surfaces on the default stream, whichever stream FFmpeg names. On a
    // busy GPU ours would get there first, and read the frame before.
    gpu::check(cudaStreamSynchronize(cudaStreamLegacy), "wait for a decoded frame");
    gpu::unpack_nv12(from, picture.planes(), stream_.get());
    stream_.synchronize();
    return picture;
  }

  /// FFmpeg's own transfer function hides failures.
  ffmpeg::FramePtr download(const AVFrame& surface) override {
    const Picture picture = planes_of(surface);
    ffmpeg::FramePtr frame = ffmpeg::make_frame();
    ffmpeg::check(av_frame_copy_props(frame.get(), &surface), "hold a frame");
    frame->format = AV_PIX_FMT_YUV420P;
    frame->width = picture.y.width;
    frame->height = picture.y.height;
    ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "hold a frame");
    int index = 0;
    for (const Plane from : {picture.planes().y, picture.planes().cb, picture.planes().cr}) {
      gpu::copy_plane(from, {frame->data[index], frame->linesize[index], from.width, from.height},
                      stream_.get());
      ++index;
    }
    stream_.synchronize();
    return frame;
  }

 private:
  gpu::Stream stream_;
  BufferPool pool_;
  Size size_;  ///< Of the last surface.
  ffmpeg::BufferRef device_;
};

}  // namespace

std::unique_ptr<Nvdec> open_nvdec(int cuda_device) {
  return std::make_unique<CudaNvdec>(cuda_device);
}

}  // namespace cutwater::ingest
