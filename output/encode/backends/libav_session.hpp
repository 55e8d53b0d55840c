#pragma once

#include "media/ffmpeg/encoder_context.hpp"
#include "output/encode/backends/session.hpp"

namespace cutwater::output {

/// What x264 and NVENC have in common, since both run through libavcodec.
class LibavSession : public H264Session {
 public:
  std::vector<Packet> encode(const Picture& picture, Duration time, bool keyframe) final;
  std::vector<Packet> drain() final { return wrap(context_->encode(nullptr)); }

 protected:
  explicit LibavSession(SessionSettings settings) : settings_(std::move(settings)) {}

  const SessionSettings& settings() const { return settings_; }
  /// A frame with the session's size and tags, and no pixels.
  ffmpeg::FramePtr blank_frame(AVPixelFormat format) const;
  /// Opens FFmpeg's encoder of that name, adding the options that both encoders take.
  void open(const std::string& codec, const AVFrame& like, ffmpeg::OptionMap options);

 private:
  /// The picture as a frame that this encoder takes.
  virtual ffmpeg::FramePtr frame_of(const Picture& picture) = 0;

  std::vector<Packet> wrap(std::vector<ffmpeg::PacketPtr> encoded) const;

  const SessionSettings settings_;
  std::optional<ffmpeg::EncoderContext> context_;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t last_pts_ = -1;
};

}  // namespace cutwater::output
