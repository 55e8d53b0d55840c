#include "media/ffmpeg/scaler.hpp"

extern "C" {
#include <libavutil/opt.h>
}

namespace cutwater::ffmpeg {

FramePtr Scaler::to_rgb(const Picture& picture) {
  FramePtr rgb = make_frame();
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
  if (!must_convert(picture)) {
    Picture same = picture;
    same.sample_aspect = first_tags_.sample_aspect;
    return same;
  }
  Picture converted = first_tags_.blank_like(pool_, *first_size_);
  convert(picture, *view_of(converted, *first_size_), converted.color);
  return converted;
}

void Scaler::convert(const Picture& picture, AVFrame& target, const ColorTags& target_color) {
  const FramePtr source = view_of(picture, picture.size());
  const Side from{picture.size(), source->format, picture.color};
  const Side to{{target.width, target.height}, target.format, target_color};
  if (from != from_ || to != to_) prepare(from, to);
  check(sws_scale(context_.get(), source->data, source->linesize, 0, source->height, target.data,
                  target.linesize),
        "convert a picture");
}

void Scaler::prepare(const Side& from, const Side& to) {
  Owned<SwsContext, sws_freeContext> context(allocated(sws_alloc_context()));
  // Ranges that are set only after the context has started are ignored between equal sizes.
  const std::map<std::string, int> options{
      {"srcw", from.size.width},
      {"srch", from.size.height},
      {"src_format", from.format},
      {"src_range", from.color.full_range},
      {"dstw", to.size.width},
      {"dsth", to.size.height},
      {"dst_format", to.format},
      {"dst_range", to.color.full_range},
      {"sws_flags", SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT}};
  constexpr std::string_view action = "set up the conversion of pictures";
  for (const auto& [name, value] : options) {
    check(av_opt_set_int(context.get(), name.c_str(), value, 0), action);
  }
  check(sws_init_context(context.get(), nullptr, nullptr), action);

  const auto matrix = [](const Side& side) {
    return sws_getCoefficients(side.color.matrix_at(side.size.height));
  };
  constexpr int unchanged = 1 << 16;  // Contrast and saturation, in fixed point.
  check(sws_setColorspaceDetails(context.get(), matrix(from), from.color.full_range, matrix(to),
                                 to.color.full_range, 0, unchanged, unchanged),
        action);
  context_ = std::move(context);
  from_ = from;
  to_ = to;
}

}  // namespace cutwater::ffmpeg
