#include "media/ffmpeg/compat.hpp"

#include <cstring>
#include <span>

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ffmpeg {
namespace {

constexpr AVPacketSideDataType display_type = AV_PKT_DATA_DISPLAYMATRIX;

// FFmpeg 6.1 moved a stream's side data into its codec's parameters.
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)

std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  return {codec.coded_side_data, static_cast<std::size_t>(codec.nb_coded_side_data)};
}

void* add_side_data(AVStream& stream, AVPacketSideDataType type, std::size_t size) {
  AVCodecParameters& codec = *stream.codecpar;
  return allocated(av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data, type,
                                           size, 0))
      ->data;
}

#else

std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
  return {stream.side_data, static_cast<std::size_t>(stream.nb_side_data)};
}

void* add_side_data(AVStream& stream, AVPacketSideDataType type, std::size_t size) {
  return allocated(av_stream_new_side_data(&stream, type, size));
}

#endif

}  // namespace

// FFmpeg 6.1 turned these fields into flags.
#ifdef AV_FRAME_FLAG_KEY
bool is_keyframe(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_KEY) != 0; }
bool is_interlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
#else
bool is_keyframe(const AVFrame& frame) { return frame.key_frame != 0; }
bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
#endif

std::optional<DisplayMatrix> display_of(const AVStream& stream) {
  for (const AVPacketSideData& side : side_data_of(stream)) {
    if (side.type != display_type || side.size != sizeof(DisplayMatrix)) continue;
    DisplayMatrix matrix{};
    std::memcpy(matrix.data(), side.data, sizeof(matrix));
    return matrix;
  }
  return std::nullopt;
}

void set_display(AVStream& stream, const DisplayMatrix& matrix) {
  std::memcpy(add_side_data(stream, display_type, sizeof(matrix)), matrix.data(), sizeof(matrix));
}

// FFmpeg 6 and later always do.
void allow_threaded_callbacks([[maybe_unused]] AVCodecContext& decoder) {
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  decoder.thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

}  // namespace cutwater::ffmpeg
