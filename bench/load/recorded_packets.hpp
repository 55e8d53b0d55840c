#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cutwater::bench {

/// A hash of each video packet that was recorded of one camera.
class RecordedPackets {
 public:
  struct Comparison {
    double compared = 0;
    double different = 0;
  };

  RecordedPackets() = default;
  /// Reads the MP4 files in and under `folder` whose names start with `prefix`, in order.
  RecordedPackets(const std::filesystem::path& folder, const std::string& prefix);

  /// Both must be of the same looping clip, but may have started at different frames.
  Comparison compare_with(const RecordedPackets& other) const;

 private:
  std::vector<std::string> hashes_;
};

}  // namespace cutwater::bench
