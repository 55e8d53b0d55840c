#pragma once

#include <deque>

#include "ingest/decode/codec.hpp"
#include "ingest/decode/picture_maker.hpp"
#include "ingest/decode/target.hpp"
#include "ingest/source_settings.hpp"
#include "ingest/stream_info.hpp"

namespace cutwater::ingest {

/// Decodes one stream's packets to pictures, on NVDEC while that works and else in software, and
/// keeps track of damage. It belongs to the thread that made it.
class Decoder {
 public:
  struct Yield {
    std::vector<Decoded> frames;
    int lost = 0;  ///< Packets that could not be decoded.
  };

  /// A live stream is decoded for the least delay, a recorded one for the most frames a second.
  Decoder(std::shared_ptr<const StreamFormat> format, const DecodeTarget& target,
          DecoderChoice choice, StreamClock::Pace pace);

  const std::shared_ptr<const StreamFormat>& format() const { return format_; }

  /// Throws only what no later packet can mend.
  Yield decode(const Packet& packet);
  /// The frames that were held back. Nothing can be decoded after it.
  Yield finish();

  StreamInfo describe(const Decoded& frame, Ratio frame_rate) const;

 private:
  /// What a packet knew that its frame does not.
  struct Sent {
    std::int64_t pts = AV_NOPTS_VALUE;
    Clock::time_point arrived;
    bool corrupt = false;
  };

  void open();
  void exchange(const AVPacket* packet, Yield& yield);
  void note_failure(int status, Yield& yield);
  void deliver(ffmpeg::FramePtr frame, Yield& yield);
  void abandon_nvdec(std::string reason);
  int best_thread_count() const;

  const std::shared_ptr<const StreamFormat> format_;
  const StreamClock::Pace pace_;
  HostPictures host_;
  std::unique_ptr<Nvdec> nvdec_;
  std::optional<Codec> codec_;
  PictureMaker maker_;
  std::string why_software_;
  int threads_ = 1;
  Size software_size_;  ///< Of the last frame, if software decoded it.
  std::deque<Sent> sent_;
  bool started_ = false;    ///< A keyframe has been sent; before it, failures are no loss.
  bool needs_key_ = false;  ///< The codec was replaced between keyframes.
  bool tainted_ = false;
  int nvdec_credit_ = 0;  ///< How many failures in a row may yet be blamed on the stream.
};

}  // namespace cutwater::ingest
