#pragma once

#include <optional>
#include <string>

#include "media/ffmpeg/muxer.hpp"
#include "output/record/archive.hpp"

namespace cutwater::output {

/// The `comment` of a file that shows what the camera's stages hide. The config that said so may
/// have changed by the time that the file is read.
inline constexpr const char* unredacted_comment = "unredacted";

/// One fragmented MP4 being written. Its file appears with the first fragment and only ever holds
/// whole ones, so it plays whenever writing stops. One thread at a time may call it.
class Segment {
 public:
  /// `first` is the keyframe that will be written first. The archive must outlive the segment.
  Segment(Archive& archive, const Packet& first, bool is_unredacted);

  /// Returns whether a fragment reached the disk.
  bool write(const Packet& packet);
  void finish();

  bool accepts(const Packet& packet) const { return muxer_.accepts(packet); }
  Duration start() const { return start_; }
  /// The bytes on disk.
  std::int64_t size() const { return size_; }
  /// Empty until there is a file.
  std::filesystem::path path() const { return entry_ ? entry_->path : ""; }

 private:
  bool store_fragments();

  Archive& archive_;
  const Duration start_;
  const WallClock::time_point wall_;
  ffmpeg::Muxer muxer_;
  const std::string header_;
  std::optional<Archive::Entry> entry_;
  std::int64_t size_ = 0;
};

}  // namespace cutwater::output
