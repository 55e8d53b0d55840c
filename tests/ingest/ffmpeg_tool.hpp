#pragma once

#include <filesystem>
#include <string>

#include "tests/support/subprocess.hpp"

/// What differs between the versions of the `ffmpeg` program.
namespace cutwater::test {

inline bool ffmpeg_lists(Command question, std::string_view text) {
  question.insert(question.begin(), "ffmpeg");
  return output_of(question).find(text) != std::string::npos;
}

/// Copies a video, and marks it as turned by `angle` degrees.
inline void write_turned(const std::filesystem::path& from, int angle,
                         const std::filesystem::path& to) {
  const std::string degrees = std::to_string(angle);
  // FFmpeg 6 replaced the tag with an option.
  if (ffmpeg_lists({"-h", "full"}, "-display_rotation")) {
    output_of({"ffmpeg", "-y", "-display_rotation", degrees, "-i", from, "-c", "copy", to});
  } else {
    output_of({"ffmpeg", "-y", "-i", from, "-c", "copy", "-metadata:s:v", "rotate=" + degrees, to});
  }
}

}  // namespace cutwater::test
