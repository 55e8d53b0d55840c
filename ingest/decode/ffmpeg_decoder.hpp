#pragma once

#include <exception>
#include <mutex>
#include <string>

#include "ingest/decode/host_pictures.hpp"
#include "ingest/decode/nvdec.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// An open libavcodec decoder. It decodes on NVDEC if it is given one and NVDEC takes the stream,
/// else into the host pool. It belongs to one thread.
class FfmpegDecoder {
 public:
  /// Each thread beyond the first adds a frame of delay; 0 asks for one for each core.
  FfmpegDecoder(const StreamFormat& format, HostPictures& host, const Nvdec* nvdec, int threads);
  FfmpegDecoder(const FfmpegDecoder&) = delete;
  FfmpegDecoder& operator=(const FfmpegDecoder&) = delete;

  /// These return FFmpeg's status, and throw if a picture is too large or memory runs out. A null
  /// packet ends the stream.
  int send(const AVPacket* packet);
  int receive(AVFrame& frame);

  /// What the decoder has found out so far.
  ffmpeg::Parameters parameters() const;
  /// The rate that the stream itself declares.
  std::optional<Ratio> frame_rate() const;
  /// Why NVDEC did not take the stream, if it was offered it and did not.
  const std::string& refusal() const { return refusal_; }

 private:
  AVPixelFormat choose_format(AVCodecContext& context, const AVPixelFormat* offered);
  int allocate(AVCodecContext& context, AVFrame& frame, int flags) noexcept;
  int checked(int status);

  HostPictures& host_;
  std::string refusal_;
  std::mutex mutex_;
  std::exception_ptr failure_;  ///< From `allocate`, which FFmpeg's threads call.
  ffmpeg::CodecContext context_;
};

}  // namespace cutwater::ingest
