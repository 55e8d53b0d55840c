#pragma once

#include <functional>
#include <optional>
#include <string>

extern "C" {
#include <libavformat/avformat.h>
}

#include "media/ffmpeg/convert.hpp"
#include "media/packet.hpp"

namespace cutwater::ffmpeg {

/// Writes one video stream in a container, with times that start from 0.
class Muxer {
 public:
  struct Target {
    std::string container;  ///< libavformat's name for it.
    std::string url;        ///< Empty to collect the bytes for `take_bytes`.
    std::string action;     ///< Completes "cannot ..." when anything fails.
    Options options;
    /// Asked while the network is waited for; true gives up.
    std::function<bool()> interrupted = [] { return false; };
  };

  /// Connects and writes the header.
  Muxer(Target target, const StreamFormat& format);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  const StreamFormat& format() const { return format_; }

  void write(const Packet& packet);
  void finish();
  /// What has been written since the last call.
  std::string take_bytes();

 private:
  static void free_buffer(AVIOContext* io);

  void add_stream();
  void open_io();
  bool is_interrupted();

  Target target_;
  StreamFormat format_;
  Dictionary* open_options_ = nullptr;  ///< Set while the connection is being opened.
  std::string collected_;
  Owned<AVIOContext, free_buffer> buffer_;
  Owned<AVIOContext, avio_close> connection_;
  Owned<AVFormatContext, avformat_free_context> context_;
  std::optional<Duration> start_;
  std::int64_t last_dts_ = -1;
};

}  // namespace cutwater::ffmpeg
