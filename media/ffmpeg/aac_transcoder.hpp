#pragma once

#include <vector>

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include "media/ffmpeg/convert.hpp"

namespace cutwater::ffmpeg {

/// Converts sound in any codec that FFmpeg decodes to AAC. One thread at a time may call it.
class AacTranscoder {
 public:
  explicit AacTranscoder(const StreamFormat& input);

  const std::shared_ptr<const StreamFormat>& format() const { return format_; }
  /// The AAC packets that this one completes. They follow the input's timestamps, so a gap or a
  /// drifting clock does not add up. Throws if the packet is damaged; later ones still work.
  std::vector<Packet> convert(const Packet& packet);

 private:
  FramePtr encoder_frame() const;
  /// Queues a decoded frame's samples, and returns how many they became.
  int queue(AVFrame& decoded);
  void encode_queued(std::vector<Packet>& packets);

  CodecContext decoder_;
  CodecContext encoder_;
  Owned<SwrContext, swr_free> resampler_;
  Owned<AVAudioFifo, av_audio_fifo_free> samples_;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t end_ = 0;  ///< The time at the end of `samples_`, counted in samples.
  std::int64_t last_pts_ = AV_NOPTS_VALUE;
};

}  // namespace cutwater::ffmpeg
