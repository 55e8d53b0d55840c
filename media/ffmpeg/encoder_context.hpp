#pragma once

#include <string>
#include <vector>

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ffmpeg {

/// An open libavcodec encoder.
class EncoderContext {
 public:
  /// Opens it for frames with the size, format and tags of `like`, timed in `video_clock`.
  EncoderContext(const std::string& name, const AVFrame& like, Ratio frame_rate,
                 const OptionMap& options);

  /// The packets that are ready after this frame. Null ends the stream and gives the rest.
  std::vector<PacketPtr> encode(const AVFrame* frame);
  /// For formats in which each frame is a file.
  std::string encode_still(const AVFrame& frame);

  std::string headers() const;

 private:
  CodecContext context_;
};

}  // namespace cutwater::ffmpeg
