#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/clip.hpp"
#include "tests/support/subprocess.hpp"

/// Real programs that read what cutwater serves and writes.
namespace cutwater::test {

/// The luma that marks a frame's number. It repeats after 40, and stays clear of "no signal".
constexpr int level_of(int index) { return 60 + 4 * (index % 40); }
/// 40 flat frames of 160x120 at 25 fps, each with the `level_of` its number.
Footage numbered_footage();
/// Whether these are the levels of numbered frames in a row, with none missing or repeated.
bool are_consecutive(const std::vector<int>& levels);

/// ffmpeg, decoding `source` and reporting the luma of each frame's first pixel.
class Player {
 public:
  explicit Player(const std::string& source, const Command& options = {});

  std::vector<int> levels() const;
  /// Waits for `count` more frames.
  [[nodiscard]] bool plays(std::size_t count = 5) const;
  /// Waits for a new frame within 3 of this level.
  [[nodiscard]] bool shows(int level) const;

  Subprocess process;
};

/// The levels of a whole file. Throws if ffmpeg has anything to say against it.
std::vector<int> levels_in(const std::filesystem::path& file);
/// ffprobe's values for the video stream's fields, such as `width,height`, with commas between.
std::string stream_of(const std::string& source, const std::string& fields);
/// The first frame as a player shows it: R, G and B for each pixel.
std::vector<int> rgb_of(const std::filesystem::path& file);
/// The folder's files in the order of their names; none if it is missing.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace cutwater::test
