#include "tests/support/player.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace cutwater::test {
namespace {

std::vector<int> numbers_in(const std::string& bytes) {
  std::vector<int> numbers;
  for (const unsigned char byte : bytes) numbers.push_back(byte);
  return numbers;
}

Command level_command(const std::string& source, const Command& options) {
  Command command{"ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-fpsprobesize", "0"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-i", source, "-vf", "extractplanes=y,crop=1:1:0:0", "-fps_mode",
                                 "passthrough", "-enc_time_base", "-1", "-threads", "1", "-f",
                                 "rawvideo", "-flush_packets", "1", "-"});
  return command;
}

int number_of(int level) { return (level - level_of(0) + 2) / 4; }

}  // namespace

Footage numbered_footage() {
  return {.size = {160, 120},
          .frames = 40,
          .source = "color=s=16x12:r=25,format=yuv420p,geq=lum=60+4*N:cb=128:cr=128",
          .options = {"-qp", "1"}};
}

bool are_consecutive(const std::vector<int>& levels) {
  return std::ranges::adjacent_find(levels, [](int level, int next) {
           return number_of(next) != number_of(level_of(number_of(level) + 1));
         }) == levels.end();
}

Player::Player(const std::string& source, const Command& options)
    : process(level_command(source, options)) {}

std::vector<int> Player::levels() const { return numbers_in(process.output()); }

bool Player::plays(std::size_t count) const {
  const std::size_t goal = levels().size() + count;
  return wait_until([&] { return levels().size() >= goal; });
}

bool Player::shows(int level) const {
  const auto seen = std::ssize(levels());
  return wait_until([&] {
    const std::vector<int> all = levels();
    return std::any_of(all.begin() + seen, all.end(),
                       [&](int shown) { return std::abs(shown - level) <= 3; });
  });
}

std::vector<int> levels_in(const std::filesystem::path& file) {
  const Finished ffmpeg = run(level_command(file, {}));
  if (ffmpeg.status != 0 || !ffmpeg.errors.empty()) throw Error(file.string() + ffmpeg.errors);
  return numbers_in(ffmpeg.output);
}

std::string stream_of(const std::string& source, const std::string& fields) {
  const std::string lines =
      output_of({"ffprobe", "-v", "error", "-fpsprobesize", "0", "-show_entries",
                 "stream=" + fields, "-of", "csv=p=0", source});
  return lines.substr(0, lines.find('\n'));
}

std::vector<int> rgb_of(const std::filesystem::path& file) {
  return numbers_in(
      output_of({"ffmpeg", "-v", "error", "-i", file, "-frames:v", "1", "-sws_flags",
                 "accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"}));
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::error_code missing;
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder, missing),
                                           {});
  // An archive's log is not among the files that a test means.
  std::erase_if(files, [](const auto& file) {
    return file.filename().native().find("_mp4.json") != std::string::npos;
  });
  std::ranges::sort(files);
  return files;
}

}  // namespace cutwater::test
