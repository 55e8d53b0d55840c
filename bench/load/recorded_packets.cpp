#include "bench/load/recorded_packets.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "tests/support/subprocess.hpp"

namespace cutwater::bench {

RecordedPackets::RecordedPackets(const std::filesystem::path& folder, const std::string& prefix) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.ends_with(".mp4")) files.insert(entry.path());
  }
  for (const auto& file : files) {
    std::istringstream lines(test::output_of(
        {"ffmpeg", "-v", "error", "-i", file, "-an", "-c", "copy", "-f", "framemd5", "-"}));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with('#')) hashes_.push_back(line.substr(line.rfind(' ') + 1));
    }
  }
}

RecordedPackets::Comparison RecordedPackets::compare_with(const RecordedPackets& other) const {
  Comparison comparison;
  if (hashes_.empty()) return comparison;
  auto theirs = std::ranges::find(other.hashes_, hashes_.front());
  if (theirs == other.hashes_.end()) theirs = other.hashes_.begin();
  for (auto ours = hashes_.begin(); ours != hashes_.end() && theirs != other.hashes_.end();) {
    ++comparison.compared;
    if (*ours++ != *theirs++) ++comparison.different;
  }
  return comparison;
}

}  // namespace cutwater::bench
