#include "bench/peers/x264.hpp"

#include <future>
#include <thread>
#include <vector>

#include "core/base/time.hpp"
#include "media/ffmpeg/handles.hpp"

namespace cutwater::bench {
namespace {

ffmpeg::CodecContext open_x264(Size size) {
  const AVCodec* codec = avcodec_find_encoder_by_name("libx264");
  if (codec == nullptr) throw Error("FFmpeg has no libx264");
  ffmpeg::CodecContext context(ffmpeg::allocated(avcodec_alloc_context3(codec)));
  context->width = size.width;
  context->height = size.height;
  context->pix_fmt = AV_PIX_FMT_YUV420P;
  context->time_base = {1, 30};
  ffmpeg::Dictionary options({{"preset", "ultrafast"},
                              {"tune", "zerolatency"},
                              {"crf", "23"},
                              {"g", "60"},
                              {"threads", "1"}});
  ffmpeg::check(avcodec_open2(context.get(), codec, options.get()), "open x264");
  return context;
}

void encode_all(AVCodecContext& context, std::span<const Picture> pictures) {
  const ffmpeg::PacketPtr packet = ffmpeg::make_packet();
  for (std::int64_t pts = 0; const Picture& picture : pictures) {
    const ffmpeg::FramePtr frame = ffmpeg::make_frame();
    frame->width = context.width;
    frame->height = context.height;
    frame->format = context.pix_fmt;
    frame->pts = pts++;
    for (int i = 0; const OwnedPlane& plane : {picture.y, picture.cb, picture.cr}) {
      // With no buffers of its own, FFmpeg would copy the picture.
      frame->buf[i] =
          ffmpeg::share(plane.owner, plane.data, grid_bytes<std::uint8_t>(plane.size())).release();
      frame->data[i] = plane.data;
      frame->linesize[i++] = plane.stride;
    }
    ffmpeg::check(avcodec_send_frame(&context, frame.get()), "give x264 a picture");
    ffmpeg::check(avcodec_receive_packet(&context, packet.get()), "take x264's packet");
  }
}

}  // namespace

double x264_frames_per_second(std::span<const Picture> pictures) {
  av_log_set_level(AV_LOG_ERROR);
  std::vector<ffmpeg::CodecContext> encoders(std::thread::hardware_concurrency());
  for (ffmpeg::CodecContext& encoder : encoders) encoder = open_x264(pictures.front().size());
  std::vector<std::future<void>> running;
  running.reserve(encoders.size());
  const auto start = Clock::now();
  for (const ffmpeg::CodecContext& encoder : encoders) {
    running.push_back(std::async(std::launch::async, encode_all, std::ref(*encoder), pictures));
  }
  for (std::future<void>& camera : running) camera.get();
  return encoders.size() * pictures.size() / to_seconds(Clock::now() - start);
}

}  // namespace cutwater::bench
