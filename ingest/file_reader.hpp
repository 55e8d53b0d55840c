#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/picture/frame.hpp"
#include "ingest/decoding.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// What a file says of itself; a pipe may say nothing.
struct FileInfo {
  bool still = false;                  ///< A single image.
  std::optional<std::int64_t> frames;  ///< Declared, or else estimated from the duration.
  std::optional<Duration> duration;
  std::string creation_time;  ///< As the container gives it. Empty if it does not.
};

struct ReadOptions {
  /// `automatic` decodes in software, on all cores, because NVDEC does not report corrupt frames.
  DecoderChoice decoder = DecoderChoice::automatic;
  std::stop_token stop;       ///< Ends a wait for a silent pipe, with an Error.
  bool still_wanted = false;  ///< Of a motion photo, the image is read and not the video.
  bool audio = false;         ///< The sound is kept for `take_audio`.
};

/// Decodes a video, an image or standard input as fast as it is asked to, and drops nothing.
/// One thread at a time may call it. Its messages start with the input's name.
class FileReader {
 public:
  /// `input` is a path, or `-`. Throws an Error that says whether it is missing, unreadable, empty,
  /// only audio or not video.
  FileReader(const std::string& input, const DecodeTarget& target, const ReadOptions& options = {});
  ~FileReader();

  const FileInfo& info() const;
  /// Describes the frame that `next` gave last, or before that the first.
  const StreamInfo& stream() const;

  /// The next frame, or nothing at the end. If the input is truncated or corrupt, it gives every
  /// frame that can be decoded, and then throws an Error that says so in place of the end.
  std::optional<Frame> next();

  /// Null if there is no sound, or it is not wanted.
  std::shared_ptr<const StreamFormat> audio_format() const;
  /// The sound that has been read since the last call, in the frames' stream time. Call it after
  /// each `next`, and also after the end.
  std::vector<Packet> take_audio();

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace cutwater::ingest
