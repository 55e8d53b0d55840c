#pragma once

#include <memory>
#include <string>

#include "media/packet.hpp"

namespace cutwater::ingest {

/// Finds out what only a video's bitstream says, such as its size, for those who do not decode it.
/// It decodes one keyframe for that, each time the stream's headers change.
class FormatInspector {
 public:
  /// Says whether `format` has changed.
  bool inspect(const Packet& keyframe);

  /// Null if the last keyframe could not be read.
  const std::shared_ptr<const StreamFormat>& format() const { return format_; }
  /// How many frames may be decoded before one that is shown earlier.
  int reordered_frames() const { return reordered_frames_; }

 private:
  void decode(const Packet& keyframe, const std::string& parameter_sets);

  std::shared_ptr<const StreamFormat> declared_;
  std::string size_header_;  ///< The SPS, or JPEG's frame header.
  std::shared_ptr<const StreamFormat> format_;
  int reordered_frames_ = 0;
};

}  // namespace cutwater::ingest
