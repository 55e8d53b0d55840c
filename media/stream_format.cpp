#include "media/stream_format.hpp"

#include <tuple>

#include "media/ffmpeg/convert.hpp"

namespace cutwater {

const char* StreamFormat::codec_name() const { return avcodec_get_name(ffmpeg::codec_of(*this)); }

bool StreamFormat::operator==(const StreamFormat& other) const {
  const auto fields = [](const StreamFormat& format) {
    return std::tuple(ffmpeg::codec_of(format), format.demuxed ? format.demuxed->format : -1,
                      format.size, format.color, format.sample_aspect, format.frame_rate,
                      format.display, format.sample_rate, format.channels,
                      std::string_view(format.headers));
  };
  return fields(*this) == fields(other);
}

}  // namespace cutwater
