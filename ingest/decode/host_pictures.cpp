#include "ingest/decode/host_pictures.hpp"

#include <array>

#include <fmt/core.h>

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include "core/base/error.hpp"

namespace cutwater::ingest {
namespace {

bool is_planar_420(int format) {
  return format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P;
}

/// Makes the frame an owner of the buffer. `opaque` points to the pool, so that `is_pooled` knows
/// it.
void attach(AVFrame& frame, Buffer buffer, std::size_t bytes, BufferPool& pool) {
  auto owner = std::make_unique<Buffer>(std::move(buffer));
  const auto release = [](void* held, std::uint8_t*) { delete static_cast<Buffer*>(held); };
  frame.buf[0] = ffmpeg::allocated(
      av_buffer_create(static_cast<std::uint8_t*>(owner->get()), bytes, release, owner.get(), 0));
  std::ignore = owner.release();
  frame.opaque = &pool;
}

Picture share(const AVFrame& frame) {
  // While this reference lives, a decoder that updates its last frame in place copies it first.
  const Buffer owner = ffmpeg::BufferRef(ffmpeg::allocated(av_buffer_ref(frame.buf[0])));
  const auto plane = [&](int index, Size size) {
    return OwnedPlane{{frame.data[index], frame.linesize[index], size.width, size.height},
                      Buffer(owner, frame.data[index])};
  };
  const Size size{frame.width, frame.height};
  return {plane(0, size), plane(1, chroma_size(size)), plane(2, chroma_size(size))};
}

std::shared_ptr<SwsContext> make_converter(const AVFrame& frame, bool full_range) {
  std::shared_ptr<SwsContext> converter(ffmpeg::allocated(sws_alloc_context()), sws_freeContext);
  const std::initializer_list<std::pair<const char*, int>> options{
      {"srcw", frame.width},
      {"srch", frame.height},
      {"src_format", frame.format},
      {"src_range", full_range},
      {"dstw", frame.width},
      {"dsth", frame.height},
      {"dst_format", AV_PIX_FMT_YUV420P},
      {"dst_range", full_range},
      {"sws_flags", SWS_AREA | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP}};
  for (const auto& [name, value] : options) av_opt_set_int(converter.get(), name, value, 0);
  ffmpeg::check(sws_init_context(converter.get(), nullptr, nullptr),
                fmt::format("convert from {}", av_get_pix_fmt_name(AVPixelFormat(frame.format))));
  return converter;
}

}  // namespace

int HostPictures::allocate(AVCodecContext& codec, AVFrame& frame, int flags) {
  if (!is_planar_420(frame.format) || !(codec.codec->capabilities & AV_CODEC_CAP_DR1)) {
    return avcodec_default_get_buffer2(&codec, &frame, flags);
  }
  Size padded{frame.width, frame.height};
  std::array<int, AV_NUM_DATA_POINTERS> alignments{};
  avcodec_align_dimensions2(&codec, &padded.width, &padded.height, alignments.data());
  // Some codecs take the chroma's stride to be half the luma's, and all may read a little too far.
  const int stride = round_up(padded.width, 2 * row_alignment);
  const std::size_t luma = static_cast<std::size_t>(stride) * round_up(padded.height, 2);
  const std::size_t bytes = luma * 3 / 2 + 2 * row_alignment;
  attach(frame, pool_.acquire(bytes), bytes, pool_);
  const std::array offsets{std::size_t{0}, luma, luma + luma / 4};
  for (int plane = 0; plane < 3; ++plane) {
    frame.data[plane] = frame.buf[0]->data + offsets[plane];
    frame.linesize[plane] = plane == 0 ? stride : stride / 2;
  }
  return 0;
}

Picture HostPictures::planes_of(const AVFrame& frame) {
  return is_pooled(frame) ? share(frame) : convert(frame);
}

/// Cropping, or a codec that stores its rows bottom up, may have changed the layout.
bool HostPictures::is_pooled(const AVFrame& frame) const {
  if (frame.opaque != &pool_ || frame.buf[1] || !is_planar_420(frame.format)) return false;
  for (int plane = 0; plane < 3; ++plane) {
    const auto address = reinterpret_cast<std::uintptr_t>(frame.data[plane]);
    if (address % row_alignment != 0 || frame.linesize[plane] < 0) return false;
  }
  return true;
}

Picture HostPictures::convert(const AVFrame& frame) {
  const Conversion wanted{{frame.width, frame.height}, frame.format, color_of(frame).full_range};
  if (!converter_ || wanted != conversion_) {
    // swscale takes all grey for full range, and must be told to leave it as it is.
    const bool grey = av_pix_fmt_desc_get(AVPixelFormat(frame.format))->nb_components < 3;
    converter_ = make_converter(frame, wanted.full_range || grey);
    conversion_ = wanted;
  }
  Picture picture = Picture{}.blank_like(pool_, wanted.size);
  const std::array<std::uint8_t*, 4> planes{picture.y.data, picture.cb.data, picture.cr.data};
  const std::array<int, 4> strides{picture.y.stride, picture.cb.stride, picture.cr.stride};
  ffmpeg::check(sws_scale(converter_.get(), frame.data, frame.linesize, 0, frame.height,
                          planes.data(), strides.data()),
                "convert a picture");
  return picture;
}

ColorTags color_of(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(AVPixelFormat(frame.format));
  const auto tag = [](int value) {
    return value == 0 || value == 3 ? ColorTags::unspecified : static_cast<std::uint8_t>(value);
  };
  ColorTags tags{.full_range = frame.color_range == AVCOL_RANGE_JPEG ||
                               std::string_view(format.name).starts_with("yuvj"),
                 .matrix = tag(frame.colorspace),
                 .primaries = tag(frame.color_primaries),
                 .transfer = tag(frame.color_trc)};
  if (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) {
    tags.full_range = true;
    tags.matrix = ColorTags::bt601;
  } else if (format.nb_components == 1 || format.nb_components == 2) {
    tags.full_range = frame.color_range != AVCOL_RANGE_MPEG;
  }
  return tags;
}

void check_size(Size size) {
  if (size.width <= max_picture_side && size.height <= max_picture_side) return;
  throw Error(fmt::format("the picture is {0}x{1}, and the limit is {2}x{2}", size.width,
                          size.height, max_picture_side));
}

}  // namespace cutwater::ingest
