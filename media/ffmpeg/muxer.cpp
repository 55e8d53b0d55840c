#include "media/ffmpeg/muxer.hpp"

#include <algorithm>
#include <utility>

extern "C" {
#include <libavutil/opt.h>
}

#include "media/ffmpeg/compat.hpp"

namespace cutwater::ffmpeg {
namespace {

bool same(const std::shared_ptr<const StreamFormat>& a,
          const std::shared_ptr<const StreamFormat>& b) {
  return a == b || (a && b && *a == *b);
}

}  // namespace

Muxer::Muxer(Target target, const Packet& first)
    : target_(std::move(target)),
      video_(first.format),
      audio_(first.audio_format),
      origin_(first.dts - target_.first_time) {
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, nullptr, target_.container.c_str(),
                                       target_.url.c_str()),
        target_.action);
  context_.reset(context);
  context->interrupt_callback = {
      [](void* self) { return static_cast<Muxer*>(self)->is_interrupted() ? 1 : 0; }, this};
  for (const auto& [key, value] : target_.metadata)
    av_dict_set(&context->metadata, key.c_str(), value.c_str(), 0);
  add_stream(*video_);
  if (audio_) add_stream(*audio_);
  if ((context->oformat->flags & AVFMT_NOFILE) == 0) open_io();
  Dictionary options(target_.options);
  check(avformat_write_header(context, options.get()), target_.action);
}

void Muxer::add_stream(const StreamFormat& format) {
  AVStream& stream = *allocated(avformat_new_stream(context_.get(), nullptr));
  check(avcodec_parameters_copy(stream.codecpar, parameters_of(format).get()), target_.action);
  stream.codecpar->codec_tag = 0;  // The source's container may have other tags than this one.
  if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
    stream.time_base = {1, format.sample_rate};
    return;
  }
  // Apple's players refuse FFmpeg's default, `hev1`.
  if (format.codec == CodecId::hevc && target_.container == "mp4")
    stream.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  stream.time_base = video_clock;
  stream.avg_frame_rate = rational(format.nominal_rate());
  if (format.sample_aspect) stream.codecpar->sample_aspect_ratio = rational(*format.sample_aspect);
  stream.sample_aspect_ratio = stream.codecpar->sample_aspect_ratio;
  if (format.display) set_display(stream, *format.display);
}

void Muxer::open_io() {
  if (target_.url.empty()) {
    context_->pb = memory_.emplace().context();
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

bool Muxer::accepts(const Packet& packet) const {
  return same(packet.format, video_) && same(packet.audio_format, audio_);
}

void Muxer::write(const Packet& packet) {
  const bool audio = packet.track == Track::audio;
  const PacketPtr raw = audio && !same(packet.format, audio_) ? nullptr : timed(packet);
  if (!raw) return;
  // Without this flag an MP4 fragment starts where the last one's durations add up to, and a gap in
  // one track would put it out of step. FFmpeg clears the flag each time.
  if (const auto flags = target_.options.find("movflags");
      flags != target_.options.end() && flags->second.ends_with("+frag_discont")) {
    av_opt_set(context_->priv_data, "movflags", "+frag_discont", 0);
  }
  const int status = av_write_frame(context_.get(), raw.get());
  if (audio && (status == AVERROR_INVALIDDATA || status == AVERROR(EINVAL) || status == -1)) return;
  check(status, target_.action);
}

PacketPtr Muxer::timed(const Packet& packet) {
  const bool audio = packet.track == Track::audio;
  const int index = audio ? 1 : 0;
  const AVRational unit = context_->streams[index]->time_base;
  PacketPtr raw = to_av(packet, unit);
  raw->stream_index = index;
  raw->dts = to_timestamp(packet.dts - origin_, unit);
  const std::int64_t last = last_dts_.at(index);
  if (audio && (raw->dts <= last || packet.dts - origin_ < target_.first_time)) return nullptr;
  // Frames closer together than the container's unit of time must still come one after another.
  last_dts_.at(index) = raw->dts = std::max(raw->dts, last + 1);
  raw->pts = std::max(to_timestamp(packet.pts - origin_, unit), raw->dts);
  if (audio) {
    raw->flags |= AV_PKT_FLAG_KEY;
  } else if (raw->duration == 0) {
    raw->duration = to_timestamp(video_->frame_interval(), unit);
  }
  return raw;
}

void Muxer::end_fragment() { check(av_write_frame(context_.get(), nullptr), target_.action); }

void Muxer::finish() {
  check(av_write_trailer(context_.get()), target_.action);
  context_->pb = nullptr;
  check(avio_close(connection_.release()), target_.action);
}

}  // namespace cutwater::ffmpeg
