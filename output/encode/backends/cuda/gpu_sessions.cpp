// The parts of the H.264 back ends that call CUDA: NVENC, and downloading a picture for x264.

#include <algorithm>

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

#include "gpu/runtime/driver_context.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "output/encode/backends/libav_session.hpp"

namespace cutwater::output {
namespace {

ffmpeg::OptionMap options_for(const SessionSettings& settings) {
  ffmpeg::OptionMap options{{"preset", "p4"}, {"rc", "vbr"}};
  if (const auto qp = settings.encoding.qp) {
    options["rc"] = "constqp";
    options["init_qpP"] = options["init_qpB"] = std::to_string(*qp);
    options["init_qpI"] = std::to_string(std::max(*qp - 3, 0));
  } else if (!settings.encoding.bitrate) {
    options["cq"] = std::to_string(settings.quality());
  }
  if (settings.use == H264Use::live) {
    options.insert({{"tune", "ll"}, {"zerolatency", "1"}, {"delay", "0"}});
  }
  return options;
}

/// A pool of NVENC's input surfaces, in the CUDA context that the rest of the program uses. Without
/// it, FFmpeg would make a context for each encoder.
ffmpeg::BufferRef make_surface_pool(Size size) {
  const ffmpeg::BufferRef device(ffmpeg::allocated(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA)));
  void* cuda = reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx;
  static_cast<AVCUDADeviceContext*>(cuda)->cuda_ctx = gpu::current_context();
  ffmpeg::check(av_hwdevice_ctx_init(device.get()), "share the GPU with FFmpeg");

  ffmpeg::BufferRef pool(ffmpeg::allocated(av_hwframe_ctx_alloc(device.get())));
  auto& surfaces = *reinterpret_cast<AVHWFramesContext*>(pool->data);
  surfaces.format = AV_PIX_FMT_CUDA;
  surfaces.sw_format = AV_PIX_FMT_YUV420P;
  surfaces.width = size.width;
  surfaces.height = size.height;
  ffmpeg::check(av_hwframe_ctx_init(pool.get()), "set up NVENC's surfaces");
  return pool;
}

class NvencSession final : public LibavSession {
 public:
  NvencSession(const SessionSettings& given, int device)
      : LibavSession(given), stream_(device), surfaces_(make_surface_pool(given.format.size)) {
    const ffmpeg::FramePtr like = blank_frame(AV_PIX_FMT_CUDA);
    like->hw_frames_ctx = ffmpeg::allocated(av_buffer_ref(surfaces_.get()));
    open("h264_nvenc", *like, options_for(given));
    // The session has taken its own memory by now. Its input surfaces must fit beside that.
    constexpr std::size_t most_surfaces = 4;
    if (gpu::spare_bytes() < most_surfaces * given.format.size.area() * 3 / 2) {
      throw Error("too little GPU memory is free for NVENC");
    }
  }

  const char* name() const override { return "nvenc"; }

 private:
  /// NVENC needs the planes in one allocation, so they are copied, but they stay on the GPU.
  ffmpeg::FramePtr frame_of(const Picture& picture) override {
    gpu::use_device(stream_.device());
    ffmpeg::FramePtr frame = blank_frame(AV_PIX_FMT_CUDA);
    ffmpeg::check(av_hwframe_get_buffer(surfaces_.get(), frame.get(), 0), "get an NVENC surface");
    int index = 0;
    for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
      const Size size = index == 0 ? settings().format.size : chroma_size(settings().format.size);
      gpu::copy_plane({plane.data, plane.stride, size.width, size.height},
                      {frame->data[index], frame->linesize[index], size.width, size.height},
                      stream_.get());
      ++index;
    }
    stream_.synchronize();
    return frame;
  }

  gpu::Stream stream_;
  ffmpeg::BufferRef surfaces_;
};

}  // namespace

std::unique_ptr<H264Session> open_nvenc(const SessionSettings& settings) {
  return std::make_unique<NvencSession>(settings, settings.cuda_device.value_or(0));
}

Picture on_host(const Picture& picture, std::optional<int> cuda_device) {
  if (picture.memory == Memory::host) return picture;
  static BufferPool pool;
  const gpu::Stream stream(cuda_device.value());
  Picture copy = gpu::copy_picture(picture, pool, Memory::host, stream.get());
  stream.synchronize();
  return copy;
}

}  // namespace cutwater::output
