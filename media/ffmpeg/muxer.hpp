#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

extern "C" {
#include <libavformat/avformat.h>
}

#include "media/ffmpeg/convert.hpp"
#include "media/ffmpeg/memory_io.hpp"
#include "media/packet.hpp"

namespace cutwater::ffmpeg {

/// Writes a video track in a container, and a sound track if there is one.
class Muxer {
 public:
  struct Target {
    std::string container;  ///< libavformat's name for it.
    std::string url;        ///< Empty to collect the bytes for `take_bytes`.
    std::string action;     ///< Completes "cannot ..." when anything fails.
    OptionMap options;
    /// Asked while the network is waited for; true gives up.
    std::function<bool()> interrupted = [] { return false; };
    Duration first_time{};  ///< The timestamp that the first packet gets.
    OptionMap metadata;
  };

  /// Connects, and writes the header for the formats of `first`, a video keyframe.
  Muxer(Target target, const Packet& first);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  /// Whether this video packet, and the sound that goes with it, have the formats in the header.
  bool accepts(const Packet& packet) const;

  /// Sound that the container cannot take is left out, and is no error.
  void write(const Packet& packet);
  /// For MP4 with `frag_custom`.
  void end_fragment();
  void finish();
  /// What has been written since the last call.
  std::string take_bytes() { return memory_->take(); }

 private:
  void add_stream(const StreamFormat& format);
  /// The packet with its times on its track's clock, or null if it is sound that comes too late.
  PacketPtr timed(const Packet& packet);
  void open_io();
  bool is_interrupted();

  Target target_;
  std::shared_ptr<const StreamFormat> video_;
  std::shared_ptr<const StreamFormat> audio_;
  Dictionary* open_options_ = nullptr;  ///< Set while the connection is being opened.
  std::optional<MemoryIo> memory_;
  Owned<AVIOContext, avio_close> connection_;
  Owned<AVFormatContext, avformat_free_context> context_;
  Duration origin_;                               ///< The stream time that is 0 in the container.
  std::array<std::int64_t, 2> last_dts_{-1, -1};  ///< By track.
};

}  // namespace cutwater::ffmpeg
