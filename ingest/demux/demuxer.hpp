#pragma once

#include <stop_token>

extern "C" {
#include <libavformat/avformat.h>
}

#include "ingest/demux/standard_input.hpp"
#include "ingest/extent.hpp"
#include "ingest/source_settings.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Reads the video packets of anything but RTSP, through libavformat. It belongs to one thread,
/// whose waits `stop` ends. Its errors do not name the source.
class Demuxer {
 public:
  Demuxer(SourceSettings settings, std::stop_token stop);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// The next packet, or nothing at the end. Throws if reading fails.
  std::optional<Packet> read();

  Extent extent() const;
  /// Whether this is an image, or images one after another with no container.
  bool holds_images() const;
  /// Whether packets come as fast as they are read, not as they are filmed.
  bool is_recording() const;
  /// The first sign that the input is truncated or corrupt, if there has been one.
  const std::string& flaw() const { return flaw_; }

 private:
  using Open = decltype(AVFormatContext::io_open);

  void open();
  void choose_stream();
  void note_flaw(std::string flaw);
  bool is_format(std::string_view name) const { return input_->iformat->name == name; }
  [[noreturn]] void fail(int status) const;

  SourceSettings settings_;
  std::stop_token stop_;
  Open open_nested_ = nullptr;
  std::optional<StandardInput> standard_input_;
  Owned<AVFormatContext, avformat_close_input> input_;
  const AVStream* stream_ = nullptr;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t read_up_to_ = 0;
  std::string flaw_;
};

}  // namespace cutwater::ingest
