#pragma once

#include <deque>

#include "ingest/decode/damage_tracker.hpp"
#include "ingest/decode/ffmpeg_decoder.hpp"
#include "ingest/decode/picture_converter.hpp"
#include "ingest/decoding.hpp"

namespace cutwater::ingest {

struct DecodeResult {
  std::vector<DecodedFrame> frames;
  int lost = 0;  ///< Packets that could not be decoded.
};

/// Decodes one stream's packets to pictures, on NVDEC while that works and else in software, and
/// keeps track of damage. It belongs to the thread that made it.
class Decoder {
 public:
  /// A live stream is decoded for the least delay, a recorded one for the most frames a second.
  Decoder(std::shared_ptr<const StreamFormat> format, const DecodeTarget& target,
          DecoderChoice choice, StreamClock::Pace pace);

  const std::shared_ptr<const StreamFormat>& format() const { return format_; }

  /// A bad packet counts as lost. Only a failure that rules out the whole stream is thrown.
  DecodeResult decode(const Packet& packet);
  /// The frames that were held back. Nothing can be decoded after it.
  DecodeResult finish();

  StreamInfo describe(const DecodedFrame& frame, Ratio frame_rate) const;

 private:
  /// What is kept of a packet until its frame comes out of the decoder.
  struct Sent {
    std::int64_t pts = AV_NOPTS_VALUE;
    Clock::time_point arrived;
    bool corrupt = false;
    DamageTracker::Position position;
  };

  void open();
  void exchange(const AVPacket* packet, DecodeResult& result);
  void note_failure(int status, DecodeResult& result);
  void deliver(ffmpeg::FramePtr frame, DecodeResult& result);
  void abandon_nvdec(std::string reason);
  int best_thread_count() const;

  const std::shared_ptr<const StreamFormat> format_;
  const StreamClock::Pace pace_;
  HostPictures host_;
  std::unique_ptr<Nvdec> nvdec_;
  std::optional<FfmpegDecoder> codec_;
  PictureConverter converter_;
  std::string why_software_;
  int threads_ = 1;
  Size software_size_;  ///< Of the last frame, if software decoded it.
  std::deque<Sent> sent_;
  bool started_ = false;    ///< A keyframe has been sent; before it, failures are no loss.
  bool needs_key_ = false;  ///< The codec was replaced between keyframes.
  DamageTracker damage_;
  int nvdec_retries_ = 0;  ///< How many more packets may fail before NVDEC is given up.
};

}  // namespace cutwater::ingest
