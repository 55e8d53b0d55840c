#pragma once

#include <string>

extern "C" {
#include <libavfilter/avfilter.h>
}

#include "media/ffmpeg/handles.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Remembers what a stream's frames say about their display. It belongs to one thread.
class DisplayHints {
 public:
  /// The filters that make the next frame look as a player shows it: deinterlaced
  /// and upright. It is empty for a frame that needs none.
  std::string filters_for(const AVFrame& frame, const StreamFormat& format);

 private:
  bool interlaced_ = false;              ///< It stays set: a stream may mix both kinds of frame.
  std::optional<DisplayMatrix> matrix_;  ///< H.264 sends it once for all frames up to a keyframe.
};

/// Runs such filters on host frames of one size and format. Each frame in gives one frame out, but
/// deinterlacing holds one back. It belongs to one thread.
class DisplayFilter {
 public:
  DisplayFilter(std::string filters, const AVFrame& first);

  bool suits(const std::string& filters, const AVFrame& frame) const;
  /// Takes the frame's content. Null ends the stream, and brings out what is held back.
  void push(AVFrame* frame);
  /// Null if no frame is ready.
  ffmpeg::FramePtr pull();

 private:
  std::string filters_;
  Size size_;
  int pixel_format_;
  Ratio aspect_;
  Owned<AVFilterGraph, avfilter_graph_free> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

}  // namespace cutwater::ingest
