#pragma once

#include <string>
#include <vector>

#include "output/av/av.hpp"

namespace cutwater::output::av {

/// An open encoder of libavcodec's.
class Encoder {
 public:
  /// Opens it for frames with the size, format and tags of `like`, timed in `ticks`.
  Encoder(const std::string& name, const AVFrame& like, Ratio frame_rate, const Options& options);

  /// The packets that are ready after this frame. Null ends the stream and gives the rest.
  std::vector<Packet> encode(const AVFrame* frame);
  /// For formats in which each frame is a file.
  std::string encode_still(const AVFrame& frame);

  std::string headers() const;

 private:
  Owned<AVCodecContext, avcodec_free_context> context_;
};

}  // namespace cutwater::output::av
