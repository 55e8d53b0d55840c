#include "media/ffmpeg/aac_transcoder.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace cutwater::ffmpeg {
namespace {

constexpr std::string_view action = "convert the sound to AAC";

CodecContext open_decoder(const StreamFormat& format) {
  const AVCodec* codec = avcodec_find_decoder(codec_of(format));
  if (codec == nullptr) throw Error(fmt::format("FFmpeg cannot decode {}", format.codec_name()));
  CodecContext context(allocated(avcodec_alloc_context3(codec)));
  check(avcodec_parameters_to_context(context.get(), parameters_of(format).get()), action);
  check(avcodec_open2(context.get(), codec, nullptr), action);
  return context;
}

CodecContext open_encoder(const StreamFormat& input) {
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_AAC);
  CodecContext context(allocated(avcodec_alloc_context3(codec)));
  const int rate = input.sample_rate;
  const int channels = std::clamp(input.channels, 1, 2);
  const bool usual = rate == 8000 || rate == 16'000 || rate == 32'000 || rate == 44'100;
  context->sample_rate = usual ? rate : 48'000;
  context->sample_fmt = AV_SAMPLE_FMT_FLTP;
  av_channel_layout_default(&context->ch_layout, channels);
  context->bit_rate = std::int64_t{channels} * std::min(4 * context->sample_rate, 64'000);
  context->time_base = {1, context->sample_rate};
  context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  check(avcodec_open2(context.get(), codec, Dictionary(OptionMap{{"aac_coder", "fast"}}).get()),
        action);
  return context;
}

}  // namespace

AacTranscoder::AacTranscoder(const StreamFormat& input)
    : decoder_(open_decoder(input)),
      encoder_(open_encoder(input)),
      samples_(allocated(
          av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1))) {
  const Parameters parameters(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_from_context(parameters.get(), encoder_.get()), action);
  format_ = std::make_shared<const StreamFormat>(format_of(*parameters));
}

std::vector<Packet> AacTranscoder::convert(const Packet& packet) {
  check(avcodec_send_packet(decoder_.get(), to_av(packet, nanoseconds).get()), action);
  // Small jitter in the timestamps is ignored, so that the packets follow on without gaps.
  const std::int64_t start = to_timestamp(packet.pts, encoder_->time_base);
  if (std::abs(start - end_) > encoder_->sample_rate / 50) end_ = start;
  const FramePtr decoded = make_frame();
  while (avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0) end_ += queue(*decoded);
  std::vector<Packet> packets;
  encode_queued(packets);
  return packets;
}

FramePtr AacTranscoder::encoder_frame() const {
  FramePtr frame = make_frame();
  frame->format = encoder_->sample_fmt;
  frame->sample_rate = encoder_->sample_rate;
  av_channel_layout_default(&frame->ch_layout, encoder_->ch_layout.nb_channels);
  return frame;
}

int AacTranscoder::queue(AVFrame& decoded) {
  if (decoded.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
    av_channel_layout_default(&decoded.ch_layout, decoded.ch_layout.nb_channels);
  }
  if (!resampler_) resampler_.reset(allocated(swr_alloc()));
  const FramePtr converted = encoder_frame();
  const int status = swr_convert_frame(resampler_.get(), converted.get(), &decoded);
  if (status < 0) resampler_.reset();  // The input has changed, so the next frame sets it up anew.
  check(status, action);
  check(av_audio_fifo_write(samples_.get(), reinterpret_cast<void**>(converted->data),
                            converted->nb_samples),
        action);
  return converted->nb_samples;
}

void AacTranscoder::encode_queued(std::vector<Packet>& packets) {
  while (av_audio_fifo_size(samples_.get()) >= encoder_->frame_size) {
    const FramePtr frame = encoder_frame();
    frame->nb_samples = encoder_->frame_size;
    frame->pts = end_ - av_audio_fifo_size(samples_.get());
    check(av_frame_get_buffer(frame.get(), 0), action);
    av_audio_fifo_read(samples_.get(), reinterpret_cast<void**>(frame->data), frame->nb_samples);
    if (frame->pts <= last_pts_) continue;
    last_pts_ = frame->pts;
    check(avcodec_send_frame(encoder_.get(), frame.get()), action);
    for (PacketPtr made = make_packet(); avcodec_receive_packet(encoder_.get(), made.get()) >= 0;
         made = make_packet()) {
      packets.push_back(from_av(std::move(made), format_, encoder_->time_base));
    }
  }
}

}  // namespace cutwater::ffmpeg
