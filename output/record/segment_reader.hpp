#pragma once

#include <filesystem>

extern "C" {
#include <libavformat/avformat.h>
}

#include "core/base/time.hpp"
#include "media/ffmpeg/handles.hpp"

namespace cutwater::output {

/// Reads the packets of one recorded segment, which may still be growing. For one thread.
class SegmentReader {
 public:
  /// `start` is the time of its first frame. Throws an Error if it cannot be read.
  SegmentReader(const std::filesystem::path& path, WallClock::time_point start);

  /// Null if it has no stream of that type. It always has video.
  const AVStream* stream(AVMediaType type) const;
  bool is_unredacted() const;
  /// When its last frame ends.
  WallClock::time_point end() const;

  /// Goes to the last keyframe that is not after `time`.
  void seek(WallClock::time_point time);
  /// Null at the end, or where a crash or a write in progress has cut the file short.
  ffmpeg::PacketPtr next();
  const AVStream& stream_of(const AVPacket& packet) const;
  WallClock::time_point time_of(const AVPacket& packet) const;

 private:
  WallClock::time_point start_;
  Owned<AVFormatContext, avformat_close_input> input_;
};

/// Converts to and from a stream's own unit of time.
Duration to_duration(std::int64_t ticks, const AVStream& stream);
std::int64_t to_ticks(Duration duration, const AVStream& stream);

}  // namespace cutwater::output
