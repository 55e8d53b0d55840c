#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "media/packet.hpp"
#include "output/encode/encoding.hpp"

namespace cutwater::output {

/// Where `process` writes one input.
struct FileTarget {
  /// A file name whose extension picks the format, `-` or `null`. In the name of an image,
  /// `{frame}` stands for the frame's number: six digits, from 000001.
  std::string path;
  /// Its view applies to every format, and the rest to H.264.
  Encoding encoding{.keyframe_interval = {}};
  bool overwrite = false;
  /// The GPU that the pictures come from, and that may encode them.
  std::optional<int> cuda_device;
  /// Is told each name other than `path` before it is written, and throws to refuse it.
  std::function<void(const std::string&)> check_name = [](const std::string&) {};
  /// The format of the sound to go with the video, if any does. Only H.264 videos hold sound.
  std::shared_ptr<const StreamFormat> audio_format;
  std::string creation_time;  ///< As FFmpeg writes it. Empty if unknown.
};

/// Throws a UsageError unless `path` names a format that can be written.
void check_file_target(const std::string& path);

/// Whether `path` names a still image, which takes several frames only with `{frame}`.
bool is_image_target(const std::string& path);

/// Whether `path` names an H.264 video.
bool is_h264_target(const std::string& path);

/// The file whose presence shows that `path` has been written: itself, or with `{frame}` the first
/// frame's, which appears last. None for `-` and `null`.
std::optional<std::string> finished_file(const std::string& path);

/// The name for what could be read of a damaged input: `out.partial.mp4` for `out.mp4`.
std::string partial_name(const std::string& path);

/// Writes one frame for each result, and waits for the encoder and the disk. A file gets its name
/// only from `finish`; destroying the writer before that removes the unfinished file.
///
/// One thread at a time may call it. Failures are thrown as Error, and as UsageError for a file
/// that exists without `overwrite`, or a second frame for an image without `{frame}`.
class FileWriter {
 public:
  static std::unique_ptr<FileWriter> open(const FileTarget& target);
  virtual ~FileWriter() = default;

  /// Nothing for `null`, else the target's view, in the memory that its encoder reads.
  virtual Wanted wanted() const = 0;
  virtual void write(const Result& result) = 0;
  /// Keeps sound until the pictures of its time are written. Any thread may call this.
  virtual void add_audio(const std::vector<Packet>& /*packets*/) {}
  /// Leaves no file if nothing was written. If `partial`, each file gets its `partial_name`.
  virtual void finish(bool partial = false) = 0;
};

}  // namespace cutwater::output
