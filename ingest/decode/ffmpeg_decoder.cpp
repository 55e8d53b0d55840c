#include "ingest/decode/ffmpeg_decoder.hpp"

#include <fmt/core.h>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "core/base/error.hpp"
#include "media/ffmpeg/compat.hpp"
#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/log.hpp"

namespace cutwater::ingest {
namespace {

bool offers_cuda(const AVPixelFormat* offered) {
  while (*offered != AV_PIX_FMT_NONE && *offered != AV_PIX_FMT_CUDA) ++offered;
  return *offered == AV_PIX_FMT_CUDA;
}

/// Empty if the stream can stay on NVDEC.
std::string why_not_nvdec(const AVCodecContext& context, const AVPixelFormat* offered) {
  const AVPixelFormat format = context.sw_pix_fmt;
  if (format != AV_PIX_FMT_YUV420P && format != AV_PIX_FMT_YUVJ420P) {
    return fmt::format("the video is {}, not 8-bit 4:2:0", av_get_pix_fmt_name(format));
  }
  // FFmpeg looks for the chroma of such a surface in the wrong row.
  if (context.coded_height % 2 != 0) return "the picture's height is odd";
  if (offers_cuda(offered)) return {};
  // When NVDEC fails to open, FFmpeg logs why and asks again without it.
  const std::string errors = ffmpeg::take_errors(ffmpeg::LogSource::codec);
  if (errors.find("OUT_OF_MEMORY") != std::string::npos) return "NVDEC ran out of GPU memory";
  return fmt::format("NVDEC does not take this {} stream{}{}", avcodec_get_name(context.codec_id),
                     errors.empty() ? "" : ": ", errors.substr(0, errors.find(';')));
}

}  // namespace

FfmpegDecoder::FfmpegDecoder(const StreamFormat& format, HostPictures& host, const Nvdec* nvdec,
                             int threads)
    : host_(host) {
  ffmpeg::capture_log();
  const char* name = format.codec_name();
  const AVCodec* decoder = avcodec_find_decoder(ffmpeg::codec_of(format));
  if (!decoder) throw Error(fmt::format("FFmpeg has no decoder for the video's codec ({})", name));
  check_size(format.size);

  context_.reset(ffmpeg::allocated(avcodec_alloc_context3(decoder)));
  ffmpeg::check(avcodec_parameters_to_context(context_.get(), ffmpeg::parameters_of(format).get()),
                "set the decoder up");
  context_->pkt_timebase = ffmpeg::nanoseconds;
  context_->thread_count = threads;
  context_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Crop exactly.
  context_->opaque = this;
  context_->get_buffer2 = [](AVCodecContext* context, AVFrame* frame, int flags) {
    return static_cast<FfmpegDecoder*>(context->opaque)->allocate(*context, *frame, flags);
  };
  ffmpeg::allow_threaded_callbacks(*context_);
  if (nvdec) {
    refusal_ = fmt::format("NVDEC does not decode {}", name);
    context_->hw_device_ctx = ffmpeg::allocated(av_buffer_ref(nvdec->device()));
    context_->get_format = [](AVCodecContext* context, const AVPixelFormat* offered) {
      return static_cast<FfmpegDecoder*>(context->opaque)->choose_format(*context, offered);
    };
  }
  ffmpeg::check(avcodec_open2(context_.get(), decoder, nullptr), fmt::format("decode {}", name));
}

int FfmpegDecoder::send(const AVPacket* packet) {
  return checked(avcodec_send_packet(context_.get(), packet));
}

int FfmpegDecoder::receive(AVFrame& frame) {
  return checked(avcodec_receive_frame(context_.get(), &frame));
}

ffmpeg::Parameters FfmpegDecoder::parameters() const {
  ffmpeg::Parameters parameters(ffmpeg::allocated(avcodec_parameters_alloc()));
  ffmpeg::check(avcodec_parameters_from_context(parameters.get(), context_.get()), "copy a format");
  return parameters;
}

std::optional<Ratio> FfmpegDecoder::frame_rate() const {
  const auto rate = ffmpeg::if_positive(context_->framerate);
  // Some cameras declare nonsense, such as the rate of their clock.
  return rate && rate->value() <= 240 ? rate : std::nullopt;
}

AVPixelFormat FfmpegDecoder::choose_format(AVCodecContext& context, const AVPixelFormat* offered) {
  refusal_ = why_not_nvdec(context, offered);
  return refusal_.empty() ? AV_PIX_FMT_CUDA : context.sw_pix_fmt;
}

int FfmpegDecoder::allocate(AVCodecContext& context, AVFrame& frame, int flags) noexcept {
  try {
    check_size({context.width, context.height});
    return host_.allocate(context, frame, flags);
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    return AVERROR(ENOMEM);
  }
}

int FfmpegDecoder::checked(int status) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return status;
}

}  // namespace cutwater::ingest
