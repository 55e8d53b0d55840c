#include "output/encode/backends/libav_session.hpp"

#include <algorithm>

namespace cutwater::output {

ffmpeg::FramePtr LibavSession::blank_frame(AVPixelFormat format) const {
  const StreamFormat& stream = settings_.format;
  const Picture tags{.color = stream.color,
                     .sample_aspect = stream.sample_aspect.value_or(Ratio{})};
  return ffmpeg::frame_like(tags, stream.size, format);
}

void LibavSession::open(const std::string& codec, const AVFrame& like, ffmpeg::OptionMap options) {
  const Encoding& encoding = settings_.encoding;
  // With a keyframe interval the caller forces the keyframes, so the encoder must add none.
  options.insert({{"flags", "+global_header"},
                  {"bf", "0"},
                  {"forced-idr", "1"},
                  {"g", encoding.keyframe_interval ? "1000000" : "250"},
                  {"b", std::to_string(encoding.bitrate.value_or(0))}});
  if (const auto limit = settings_.max_bitrate()) {
    options["maxrate"] = options["bufsize"] = std::to_string(*limit);
  }
  context_.emplace(codec, like, settings_.format.nominal_rate(), options);
  StreamFormat format = settings_.format;
  format.headers = context_->headers();
  format_ = std::make_shared<const StreamFormat>(std::move(format));
}

std::vector<Packet> LibavSession::encode(const Picture& picture, Duration time, bool keyframe) {
  const ffmpeg::FramePtr frame = frame_of(picture);
  last_pts_ = frame->pts = std::max(ffmpeg::to_timestamp(time, ffmpeg::video_clock), last_pts_ + 1);
  frame->pict_type = keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
  return wrap(context_->encode(frame.get()));
}

std::vector<Packet> LibavSession::wrap(std::vector<ffmpeg::PacketPtr> encoded) const {
  std::vector<Packet> packets;
  packets.reserve(encoded.size());
  for (ffmpeg::PacketPtr& raw : encoded) {
    packets.push_back(ffmpeg::from_av(std::move(raw), format_, ffmpeg::video_clock));
  }
  return packets;
}

}  // namespace cutwater::output
