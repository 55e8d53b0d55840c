#include "output/av/scaler.hpp"

namespace cutwater::output::av {

Frame Scaler::to_rgb(const Picture& picture) {
  Frame rgb(allocated(av_frame_alloc()));
  rgb->format = AV_PIX_FMT_RGB24;
  rgb->width = picture.size().width;
  rgb->height = picture.size().height;
  rgb->sample_aspect_ratio = rational(picture.sample_aspect);
  check(av_frame_get_buffer(rgb.get(), 0), "allocate a picture");
  convert(picture, *rgb, {.full_range = true});
  return rgb;
}

Picture Scaler::like_first(const Picture& picture) {
  if (!first_size_) {
    first_size_ = picture.size();
    first_tags_ = {.color = picture.color, .sample_aspect = picture.sample_aspect};
  }
  if (picture.size() == first_size_ && picture.color == first_tags_.color) {
    Picture same = picture;
    same.sample_aspect = first_tags_.sample_aspect;
    return same;
  }
  Picture converted = first_tags_.blank_like(pool_, *first_size_);
  convert(picture, *view_of(converted, *first_size_), converted.color);
  return converted;
}

void Scaler::convert(const Picture& picture, AVFrame& target, const ColorTags& target_color) {
  const Frame source = view_of(picture, picture.size());
  context_.reset(sws_getCachedContext(
      context_.release(), source->width, source->height, AV_PIX_FMT_YUV420P, target.width,
      target.height, static_cast<AVPixelFormat>(target.format),
      SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
  if (!context_) throw Error("cannot convert a picture of this size");

  constexpr int unchanged = 1 << 16;  // Contrast and saturation, in fixed point.
  check(sws_setColorspaceDetails(context_.get(),
                                 sws_getCoefficients(picture.color.matrix_at(source->height)),
                                 picture.color.full_range ? 1 : 0,
                                 sws_getCoefficients(target_color.matrix_at(target.height)),
                                 target_color.full_range ? 1 : 0, 0, unchanged, unchanged),
        "convert a picture's colours");
  check(sws_scale(context_.get(), source->data, source->linesize, 0, source->height, target.data,
                  target.linesize),
        "convert a picture");
}

}  // namespace cutwater::output::av
