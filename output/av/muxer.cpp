#include "output/av/muxer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cutwater::output::av {

Muxer::Muxer(Target target, const StreamFormat& format)
    : target_(std::move(target)), format_(format) {
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, nullptr, target_.container.c_str(),
                                       target_.url.c_str()),
        target_.action);
  context_.reset(context);
  context->interrupt_callback = {
      [](void* self) { return static_cast<Muxer*>(self)->target_.interrupted() ? 1 : 0; }, this};
  add_stream();
  if ((context->oformat->flags & AVFMT_NOFILE) == 0) open_io();
  Dictionary options(target_.options);
  check(avformat_write_header(context, options.get()), target_.action);
}

void Muxer::add_stream() {
  AVStream& stream = *allocated(avformat_new_stream(context_.get(), nullptr));
  stream.time_base = ticks;
  stream.avg_frame_rate = rational(format_.frame_rate);
  stream.sample_aspect_ratio = rational(format_.sample_aspect);

  AVCodecParameters& codec = *stream.codecpar;
  codec.codec_type = AVMEDIA_TYPE_VIDEO;
  codec.codec_id = format_.codec == Codec::h264 ? AV_CODEC_ID_H264 : AV_CODEC_ID_MJPEG;
  codec.format = AV_PIX_FMT_YUV420P;
  codec.width = format_.size.width;
  codec.height = format_.size.height;
  codec.sample_aspect_ratio = stream.sample_aspect_ratio;
  codec.color_range = format_.color.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  codec.color_space = static_cast<AVColorSpace>(format_.color.matrix);
  codec.color_primaries = static_cast<AVColorPrimaries>(format_.color.primaries);
  codec.color_trc = static_cast<AVColorTransferCharacteristic>(format_.color.transfer);
  codec.extradata = static_cast<std::uint8_t*>(
      allocated(av_mallocz(format_.headers.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
  codec.extradata_size = static_cast<int>(format_.headers.size());
  std::ranges::copy(format_.headers, codec.extradata);
}

void Muxer::open_io() {
  if (target_.url.empty()) {
    constexpr int buffer_bytes = 1 << 16;
    const auto collect = [](void* collected, std::uint8_t* data, int size) {
      static_cast<std::string*>(collected)->append(reinterpret_cast<const char*>(data), size);
      return size;
    };
    auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
    buffer_.reset(allocated(
        avio_alloc_context(buffer, buffer_bytes, 1, &collected_, nullptr, collect, nullptr)));
    context_->pb = buffer_.get();
  } else {
    Dictionary options(target_.options);
    check(avio_open2(&context_->pb, target_.url.c_str(), AVIO_FLAG_WRITE,
                     &context_->interrupt_callback, options.get()),
          target_.action);
    connection_.reset(context_->pb);
  }
}

void Muxer::write(const output::Packet& packet) {
  if (!start_) start_ = packet.time;
  const AVRational unit = context_->streams[0]->time_base;
  // Frames closer together than the container's unit of time must still come one after another.
  last_timestamp_ = std::max(to_timestamp(packet.time - *start_, unit), last_timestamp_ + 1);

  const Packet raw(allocated(av_packet_alloc()));
  check(av_new_packet(raw.get(), static_cast<int>(packet.bytes->size())), target_.action);
  std::memcpy(raw->data, packet.bytes->data(), packet.bytes->size());
  raw->pts = raw->dts = last_timestamp_;
  raw->duration = to_timestamp(format_.frame_interval(), unit);
  raw->flags = packet.keyframe ? AV_PKT_FLAG_KEY : 0;
  check(av_write_frame(context_.get(), raw.get()), target_.action);
}

void Muxer::finish() {
  check(av_write_trailer(context_.get()), target_.action);
  context_->pb = nullptr;
  check(avio_close(connection_.release()), target_.action);
}

std::string Muxer::take_bytes() {
  avio_flush(buffer_.get());
  return std::exchange(collected_, {});
}

void Muxer::free_buffer(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

}  // namespace cutwater::output::av
