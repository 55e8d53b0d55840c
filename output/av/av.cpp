#include "output/av/av.hpp"

#include <array>

#include <fmt/core.h>

namespace cutwater::output::av {
namespace {

constexpr AVRational nanoseconds{1, 1'000'000'000};

std::string describe(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

}  // namespace

Failure::Failure(int status, std::string_view action)
    : Error(fmt::format("cannot {}: {}", action, describe(status))), status_(status) {}

void check(int status, std::string_view action) {
  if (status < 0) throw Failure(status, action);
}

Dictionary::Dictionary(const Options& options) {
  for (const auto& [key, value] : options) av_dict_set(&entries_, key.c_str(), value.c_str(), 0);
}

std::int64_t to_timestamp(Duration time, AVRational unit) {
  return av_rescale_q(time.count(), nanoseconds, unit);
}

Duration to_duration(std::int64_t timestamp, AVRational unit) {
  return Duration(av_rescale_q(timestamp, unit, nanoseconds));
}

Frame view_of(const Picture& picture, Size size, AVPixelFormat format) {
  Frame frame(allocated(av_frame_alloc()));
  // Without a counted buffer, libavcodec would copy the planes.
  auto keeper = std::make_unique<Picture>(picture);
  const auto release = [](void* kept, std::uint8_t*) { delete static_cast<Picture*>(kept); };
  frame->buf[0] = allocated(
      av_buffer_create(picture.y.data, 0, release, keeper.get(), AV_BUFFER_FLAG_READONLY));
  frame->opaque = keeper.release();

  int index = 0;
  for (const Plane& plane : {Plane(picture.y), Plane(picture.cb), Plane(picture.cr)}) {
    frame->data[index] = plane.data;
    frame->linesize[index++] = plane.stride;
  }
  frame->format = format;
  frame->width = size.width;
  frame->height = size.height;
  frame->sample_aspect_ratio = rational(picture.sample_aspect);
  frame->color_range = picture.color.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  frame->colorspace = static_cast<AVColorSpace>(picture.color.matrix);
  frame->color_primaries = static_cast<AVColorPrimaries>(picture.color.primaries);
  frame->color_trc = static_cast<AVColorTransferCharacteristic>(picture.color.transfer);
  return frame;
}

}  // namespace cutwater::output::av
