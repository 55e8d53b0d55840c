#include "ingest/decode/display_filter.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "media/ffmpeg/compat.hpp"
#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

/// The matrix shows the pixel (x, y) at (ax + cy, bx + dy). Angles round to quarter turns.
std::string turning_filters(const DisplayMatrix& matrix) {
  const std::int64_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
  const bool transposed = std::abs(b) > std::abs(a);
  return fmt::format("{}{}{}", transposed ? "transpose=cclock_flip," : "",
                     (transposed ? c : a) < 0 ? "hflip," : "",
                     (transposed ? b : d) < 0 ? "vflip," : "");
}

Ratio aspect_of(const AVFrame& frame) {
  return ffmpeg::if_positive(frame.sample_aspect_ratio).value_or(Ratio{});
}

}  // namespace

std::string DisplayHints::filters_for(const AVFrame& frame, const StreamFormat& format) {
  interlaced_ = interlaced_ || ffmpeg::is_interlaced(frame);
  if (ffmpeg::is_keyframe(frame)) matrix_.reset();
  const AVFrameSideData* own = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (own && own->size == sizeof(DisplayMatrix)) {
    std::memcpy(matrix_.emplace().data(), own->data, own->size);
  }
  std::string filters = interlaced_ && frame.height > 4 ? "yadif=deint=interlaced," : "";
  if (const auto& matrix = matrix_ ? matrix_ : format.display) filters += turning_filters(*matrix);
  return filters;
}

DisplayFilter::DisplayFilter(std::string filters, const AVFrame& first)
    : filters_(std::move(filters)),
      size_{first.width, first.height},
      pixel_format_(first.format),
      aspect_(aspect_of(first)),
      graph_(ffmpeg::allocated(avfilter_graph_alloc())) {
  graph_->nb_threads = 1;
  // FFmpeg 7 gives every frame the aspect that is named here, whatever its own.
  const std::string chain = fmt::format(
      "buffer@in=video_size={}x{}:pix_fmt={}:sar={}/{}:time_base=1/1,{}buffersink@out", size_.width,
      size_.height, pixel_format_, aspect_.numerator, aspect_.denominator, filters_);
  AVFilterInOut* open_inputs = nullptr;
  AVFilterInOut* open_outputs = nullptr;
  ffmpeg::check(avfilter_graph_parse2(graph_.get(), chain.c_str(), &open_inputs, &open_outputs),
                "make the display filters");
  ffmpeg::check(avfilter_graph_config(graph_.get(), nullptr), "start the display filters");
  source_ = avfilter_graph_get_filter(graph_.get(), "buffer@in");
  sink_ = avfilter_graph_get_filter(graph_.get(), "buffersink@out");
}

bool DisplayFilter::suits(const std::string& filters, const AVFrame& frame) const {
  return filters == filters_ && Size{frame.width, frame.height} == size_ &&
         frame.format == pixel_format_ && aspect_of(frame) == aspect_;
}

void DisplayFilter::push(AVFrame* frame) {
  ffmpeg::check(av_buffersrc_add_frame(source_, frame), "filter a frame");
}

ffmpeg::FramePtr DisplayFilter::pull() {
  ffmpeg::FramePtr frame = ffmpeg::make_frame();
  const int status = av_buffersink_get_frame(sink_, frame.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  ffmpeg::check(status, "filter a frame");
  return frame;
}

}  // namespace cutwater::ingest
