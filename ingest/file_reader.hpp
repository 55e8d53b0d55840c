#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/picture/frame.hpp"
#include "ingest/decode/target.hpp"
#include "ingest/extent.hpp"
#include "ingest/source_settings.hpp"
#include "ingest/stream_info.hpp"

namespace cutwater::ingest {

/// Decodes a video, an image or standard input as fast as it is asked to, and drops nothing.
/// One thread at a time may call it. Its messages start with the input's name.
class FileReader {
 public:
  /// `input` is a path, or `-`. Throws an Error that says whether it is missing, unreadable, empty,
  /// only audio or not video. A request on `stop` ends a wait for a silent pipe, with an Error.
  ///
  /// `automatic` decodes in software, on all cores: NVDEC does not tell of corrupt frames.
  FileReader(const std::string& input, const DecodeTarget& target,
             DecoderChoice decoder = DecoderChoice::automatic, std::stop_token stop = {});
  ~FileReader();

  const Extent& extent() const;
  /// Describes the frame that `next` gave last, or before that the first.
  const StreamInfo& stream() const;

  /// The next frame, or nothing at the end. If the input is truncated or corrupt, it gives every
  /// frame that can be decoded, and then throws an Error that says so in place of the end.
  std::optional<Frame> next();

 private:
  class Reading;

  std::unique_ptr<Reading> reading_;
};

}  // namespace cutwater::ingest
