#include "media/ffmpeg/muxer.hpp"

#include <algorithm>
#include <utility>

namespace cutwater::ffmpeg {

Muxer::Muxer(Target target, const StreamFormat& format)
    : target_(std::move(target)), format_(format) {
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, nullptr, target_.container.c_str(),
                                       target_.url.c_str()),
        target_.action);
  context_.reset(context);
  context->interrupt_callback = {
      [](void* self) { return static_cast<Muxer*>(self)->is_interrupted() ? 1 : 0; }, this};
  add_stream();
  if ((context->oformat->flags & AVFMT_NOFILE) == 0) open_io();
  Dictionary options(target_.options);
  check(avformat_write_header(context, options.get()), target_.action);
}

void Muxer::add_stream() {
  AVStream& stream = *allocated(avformat_new_stream(context_.get(), nullptr));
  check(avcodec_parameters_copy(stream.codecpar, parameters_of(format_).get()), target_.action);
  stream.time_base = video_clock;
  stream.avg_frame_rate = rational(format_.nominal_rate());
  stream.sample_aspect_ratio = stream.codecpar->sample_aspect_ratio;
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
    open_options_ = &options;
    const int status = avio_open2(&context_->pb, target_.url.c_str(), AVIO_FLAG_WRITE,
                                  &context_->interrupt_callback, options.get());
    open_options_ = nullptr;
    check(status, target_.action);
    connection_.reset(context_->pb);
  }
}

// An RTMP login takes three connections, and FFmpeg uses `tls_verify` up on the first. This
// callback runs during each of them, so it puts the option back for the next.
bool Muxer::is_interrupted() {
  const auto verify = target_.options.find("tls_verify");
  if (open_options_ != nullptr && verify != target_.options.end()) {
    av_dict_set(open_options_->get(), verify->first.c_str(), verify->second.c_str(), 0);
  }
  return target_.interrupted();
}

void Muxer::write(const Packet& packet) {
  if (!start_) start_ = packet.dts;
  const AVRational unit = context_->streams[0]->time_base;
  const PacketPtr raw = to_av(packet, unit);
  // Frames closer together than the container's unit of time must still come one after another.
  last_dts_ = raw->dts = std::max(to_timestamp(packet.dts - *start_, unit), last_dts_ + 1);
  raw->pts = std::max(to_timestamp(packet.pts - *start_, unit), raw->dts);
  raw->duration = to_timestamp(format_.frame_interval(), unit);
  raw->stream_index = 0;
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

}  // namespace cutwater::ffmpeg
