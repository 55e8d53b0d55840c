#include "ingest/decode/format_inspector.hpp"

#include <utility>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ingest/decode/ffmpeg_decoder.hpp"
#include "ingest/decode/nal.hpp"
#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

struct InBandHeaders {
  std::string size_header;
  std::string parameter_sets;  ///< With start codes. Empty unless the stream has those too.
};

std::string jpeg_frame_header(std::string_view image) {
  for (std::size_t at = 2; at + 4 <= image.size(); at += 2 + AV_RB16(&image[at + 2])) {
    const unsigned marker = AV_RB16(&image[at]);
    if (marker >= 0xffc0 && marker <= 0xffc2) return std::string(image.substr(at, 12));
  }
  return {};
}

InBandHeaders headers_in(const Packet& keyframe) {
  const StreamFormat& format = *keyframe.format;
  if (format.codec == CodecId::mjpeg) return {jpeg_frame_header(keyframe.payload.bytes())};
  InBandHeaders headers;
  if (format.codec != CodecId::h264 && format.codec != CodecId::hevc) return headers;
  const int length_size = nal_length_size(format);
  NalReader units(format.codec, keyframe.payload.bytes(), length_size);
  bool has_pps = false;
  for (std::optional<Nal> nal; (nal = units.next()) && !nal->is_slice();) {
    if (nal->is_sps()) headers.size_header = nal->bytes;
    if (nal->is_parameter_set()) headers.parameter_sets.append(start_code).append(nal->bytes);
    has_pps = has_pps || nal->is_pps();
  }
  if (length_size > 0 || headers.size_header.empty() || !has_pps) headers.parameter_sets.clear();
  return headers;
}

}  // namespace

bool FormatInspector::inspect(const Packet& keyframe) {
  InBandHeaders headers = headers_in(keyframe);
  const bool same = headers.size_header.empty() || headers.size_header == size_header_;
  if (format_ && keyframe.format == declared_ && same) return false;
  declared_ = keyframe.format;
  size_header_ = std::move(headers.size_header);
  const auto previous = std::exchange(format_, nullptr);
  decode(keyframe, headers.parameter_sets);
  // Outputs carry on across a reconnect if the format is the same object.
  if (format_ && previous && *format_ == *previous) format_ = previous;
  return format_ != previous;
}

void FormatInspector::decode(const Packet& keyframe, const std::string& parameter_sets) {
  const StreamFormat& declared = *declared_;
  HostPictures pictures(allocate_host);
  FfmpegDecoder decoder(declared, pictures, nullptr, 1);
  decoder.send(ffmpeg::to_av(keyframe, ffmpeg::nanoseconds).get());
  const ffmpeg::Parameters found = decoder.parameters();
  if (found->width <= 0 || found->height <= 0) return;

  if (!parameter_sets.empty()) {
    const ffmpeg::Parameters fresh = ffmpeg::parameters_of({.headers = parameter_sets});
    std::swap(found->extradata, fresh->extradata);
    std::swap(found->extradata_size, fresh->extradata_size);
  }
  found->codec_tag = 0;  // It belongs to the source's container.
  found->bit_rate = 0;
  StreamFormat format = ffmpeg::format_of(*found);
  format.frame_rate = declared.frame_rate ? declared.frame_rate : decoder.frame_rate();
  format.sample_aspect = declared.sample_aspect;
  format.display = declared.display;
  format_ = std::make_shared<const StreamFormat>(std::move(format));
  reordered_frames_ = found->video_delay;
}

}  // namespace cutwater::ingest
