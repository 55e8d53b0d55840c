#include "media/ffmpeg/encoder_context.hpp"

#include <fmt/core.h>

#include "media/ffmpeg/log.hpp"

namespace cutwater::ffmpeg {
namespace {

/// The status is often a bare "Generic error", and only the log names the cause.
void check_logged(int status, std::string_view action) {
  const std::string logged = take_errors(LogSource::codec);
  if (status < 0 && !logged.empty()) throw Error(fmt::format("cannot {}: {}", action, logged));
  check(status, action);
}

}  // namespace

EncoderContext::EncoderContext(const std::string& name, const AVFrame& like, Ratio frame_rate,
                               const OptionMap& options) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
  if (codec == nullptr) throw Error(fmt::format("this FFmpeg has no {} encoder", name));
  context_.reset(allocated(avcodec_alloc_context3(codec)));
  context_->width = like.width;
  context_->height = like.height;
  context_->pix_fmt = static_cast<AVPixelFormat>(like.format);
  context_->sample_aspect_ratio = like.sample_aspect_ratio;
  context_->color_range = like.color_range;
  context_->colorspace = like.colorspace;
  context_->color_primaries = like.color_primaries;
  context_->color_trc = like.color_trc;
  context_->time_base = video_clock;
  context_->framerate = rational(frame_rate);
  if (like.hw_frames_ctx != nullptr)
    context_->hw_frames_ctx = allocated(av_buffer_ref(like.hw_frames_ctx));

  Dictionary dictionary(options);
  capture_log();
  take_errors(LogSource::codec);
  check_logged(avcodec_open2(context_.get(), codec, dictionary.get()),
               fmt::format("open {} for {}x{} pictures", name, like.width, like.height));
}

std::vector<PacketPtr> EncoderContext::encode(const AVFrame* frame) {
  check_logged(avcodec_send_frame(context_.get(), frame), "encode a frame");
  std::vector<PacketPtr> packets;
  while (true) {
    PacketPtr packet = make_packet();
    const int status = avcodec_receive_packet(context_.get(), packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return packets;
    check_logged(status, "encode a frame");
    packets.push_back(std::move(packet));
  }
}

std::string EncoderContext::encode_still(const AVFrame& frame) {
  return std::string(bytes_of(*encode(&frame).at(0)));
}

std::string EncoderContext::headers() const {
  return {context_->extradata, context_->extradata + context_->extradata_size};
}

}  // namespace cutwater::ffmpeg
