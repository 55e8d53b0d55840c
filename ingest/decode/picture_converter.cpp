#include "ingest/decode/picture_converter.hpp"

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

void append(DecodedFrame decoded, Picture picture, const AVFrame& frame,
            std::vector<DecodedFrame>& out) {
  picture.color = color_of(frame);
  picture.sample_aspect = ffmpeg::if_positive(frame.sample_aspect_ratio).value_or(Ratio{});
  decoded.picture = std::move(picture);
  out.push_back(std::move(decoded));
}

}  // namespace

void PictureConverter::add(ffmpeg::FramePtr frame, Nvdec* nvdec, DecodedFrame decoded,
                           std::vector<DecodedFrame>& out) {
  check_size({frame->width, frame->height});  // Some decoders allocate without asking us.
  if (const auto aspect = format_->sample_aspect) {
    frame->sample_aspect_ratio = {aspect->numerator, aspect->denominator};
  }
  const std::string filters = hints_.filters_for(*frame, *format_);
  if (filters.empty()) {
    finish(out);
    Picture picture = decoded.by_nvdec ? nvdec->planes_of(*frame) : host_.planes_of(*frame);
    append(std::move(decoded), std::move(picture), *frame, out);
    return;
  }
  if (decoded.by_nvdec) frame = nvdec->download(*frame);
  if (filter_ && !filter_->suits(filters, *frame)) finish(out);
  if (!filter_) filter_.emplace(filters, *frame);
  frame->pts = 0;  // yadif drops a frame that has no time. The real one waits in `in_filter_`.
  frame->opaque = nullptr;  // The filter's output would inherit it, and seem to be pooled.
  in_filter_.push_back(std::move(decoded));
  filter_->push(frame.get());
  take_filtered(out);
}

void PictureConverter::finish(std::vector<DecodedFrame>& out) {
  if (!filter_) return;
  filter_->push(nullptr);
  take_filtered(out);
  filter_.reset();
  in_filter_.clear();
}

void PictureConverter::take_filtered(std::vector<DecodedFrame>& out) {
  while (!in_filter_.empty()) {
    const ffmpeg::FramePtr frame = filter_->pull();
    if (!frame) return;
    append(std::move(in_filter_.front()), host_.planes_of(*frame), *frame, out);
    in_filter_.pop_front();
  }
}

}  // namespace cutwater::ingest
