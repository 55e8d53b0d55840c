#include "media/ffmpeg/convert.hpp"

#include <algorithm>
#include <array>

namespace cutwater::ffmpeg {
namespace {

using CodecPair = std::pair<CodecId, AVCodecID>;

constexpr std::array<CodecPair, 7> codecs{{{CodecId::h264, AV_CODEC_ID_H264},
                                           {CodecId::hevc, AV_CODEC_ID_HEVC},
                                           {CodecId::mjpeg, AV_CODEC_ID_MJPEG},
                                           {CodecId::aac, AV_CODEC_ID_AAC},
                                           {CodecId::alaw, AV_CODEC_ID_PCM_ALAW},
                                           {CodecId::mulaw, AV_CODEC_ID_PCM_MULAW},
                                           {CodecId::opus, AV_CODEC_ID_OPUS}}};

void set_video(AVCodecParameters& parameters, const StreamFormat& format) {
  parameters.width = format.size.width;
  parameters.height = format.size.height;
  if (format.sample_aspect) parameters.sample_aspect_ratio = rational(*format.sample_aspect);
  // A format with no size comes from a session description, which tells nothing of the pixels.
  if (format.size.area() == 0) return;
  parameters.format = AV_PIX_FMT_YUV420P;
  parameters.color_range = format.color.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  parameters.color_space = static_cast<AVColorSpace>(format.color.matrix);
  parameters.color_primaries = static_cast<AVColorPrimaries>(format.color.primaries);
  parameters.color_trc = static_cast<AVColorTransferCharacteristic>(format.color.transfer);
}

}  // namespace

std::optional<Ratio> if_positive(AVRational ratio) {
  if (ratio.num <= 0 || ratio.den <= 0) return std::nullopt;
  return Ratio{ratio.num, ratio.den};
}

std::int64_t to_timestamp(Duration time, AVRational time_base) {
  return time == no_time ? AV_NOPTS_VALUE : av_rescale_q(time.count(), nanoseconds, time_base);
}

std::optional<Duration> to_duration(std::int64_t timestamp, AVRational time_base) {
  if (timestamp == AV_NOPTS_VALUE) return std::nullopt;
  // Half the range, so that the difference of any two fits.
  constexpr std::int64_t limit = Duration::max().count() / 2;
  const std::int64_t count = av_rescale_q(timestamp, time_base, nanoseconds);
  if (count < -limit || count > limit) return std::nullopt;
  return Duration(count);
}

AVCodecID codec_of(const StreamFormat& format) {
  if (format.demuxed) return format.demuxed->codec_id;
  const auto* found = std::ranges::find(codecs, format.codec, &CodecPair::first);
  return found != codecs.end() ? found->second : AV_CODEC_ID_RAWVIDEO;
}

StreamFormat format_of(const AVCodecParameters& parameters) {
  Parameters copy(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_copy(copy.get(), &parameters), "copy a format");
  const auto* found = std::ranges::find(codecs, parameters.codec_id, &CodecPair::second);
  return {.codec = found != codecs.end() ? found->first : CodecId::other,
          .size = {parameters.width, parameters.height},
          .sample_rate = parameters.sample_rate,
          .channels = parameters.ch_layout.nb_channels,
          .headers = {parameters.extradata, parameters.extradata + parameters.extradata_size},
          .demuxed = std::move(copy)};
}

Parameters parameters_of(const StreamFormat& format) {
  Parameters parameters(allocated(avcodec_parameters_alloc()));
  if (format.demuxed) {
    check(avcodec_parameters_copy(parameters.get(), format.demuxed.get()), "copy a format");
    return parameters;
  }
  parameters->codec_id = codec_of(format);
  parameters->codec_type = avcodec_get_type(parameters->codec_id);
  if (parameters->codec_type == AVMEDIA_TYPE_VIDEO) {
    set_video(*parameters, format);
  } else {
    parameters->sample_rate = format.sample_rate;
    av_channel_layout_default(&parameters->ch_layout, format.channels);
  }
  parameters->extradata = static_cast<std::uint8_t*>(
      allocated(av_mallocz(format.headers.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
  parameters->extradata_size = static_cast<int>(format.headers.size());
  std::ranges::copy(format.headers, parameters->extradata);
  return parameters;
}

Packet from_av(PacketPtr packet, std::shared_ptr<const StreamFormat> format, AVRational time_base) {
  const bool audio = avcodec_get_type(codec_of(*format)) == AVMEDIA_TYPE_AUDIO;
  Packet made{.track = audio ? Track::audio : Track::video,
              .format = std::move(format),
              .pts = to_duration(packet->pts, time_base).value_or(no_time),
              .dts = to_duration(packet->dts, time_base).value_or(no_time),
              .duration = to_duration(packet->duration, time_base).value_or(Duration{}),
              .keyframe = (packet->flags & AV_PKT_FLAG_KEY) != 0,
              .corrupt = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0};
  made.payload = Payload(std::move(packet));
  return made;
}

PacketPtr to_av(const Packet& packet, AVRational time_base) {
  PacketPtr made(allocated(av_packet_clone(packet.payload.av_packet())));
  made->pts = to_timestamp(packet.pts, time_base);
  made->dts = to_timestamp(packet.dts, time_base);
  made->duration = to_timestamp(packet.duration, time_base);
  made->flags &= ~(AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT);
  if (packet.keyframe) made->flags |= AV_PKT_FLAG_KEY;
  if (packet.corrupt) made->flags |= AV_PKT_FLAG_CORRUPT;
  return made;
}

FramePtr frame_like(const Picture& picture, Size size, AVPixelFormat format) {
  FramePtr frame = make_frame();
  frame->format = format;
  frame->width = size.width;
  frame->height = size.height;
  frame->sample_aspect_ratio = rational(picture.sample_aspect);
  frame->color_range = picture.color.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  frame->colorspace = static_cast<AVColorSpace>(picture.color.matrix);
  frame->color_primaries = static_cast<AVColorPrimaries>(picture.color.primaries);
  frame->color_trc = static_cast<AVColorTransferCharacteristic>(picture.color.transfer);
  return frame;
}

FramePtr view_of(const Picture& picture, Size size, AVPixelFormat format) {
  FramePtr frame = frame_like(picture, size, format);
  // Without a counted buffer, libavcodec would copy the planes.
  frame->buf[0] = share(std::make_shared<Picture>(picture), picture.y.data, 0).release();

  int index = 0;
  for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
    frame->data[index] = plane.data;
    frame->linesize[index++] = plane.stride;
  }
  return frame;
}

}  // namespace cutwater::ffmpeg
