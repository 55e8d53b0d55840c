#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.hpp"
#include "output/settings.hpp"

namespace cutwater::output {

/// The segments that one `record` output owns: the files in its folder that are named exactly
/// PREFIX20260102T030405.678Z.mp4. It touches no other. One thread at a time may call it.
class Archive {
 public:
  struct Entry {
    std::filesystem::path path;
    File file;
  };

  Archive(Record settings, std::string prefix);

  /// A new file, and the folder too if need be. A name that is taken moves on by a millisecond.
  Entry create(WallClock::time_point start) const;

  /// Deletes the oldest segments, but never `in_use`, as `keep` and `max_size` ask. Returns how
  /// many more bytes fit under `max_size`.
  std::int64_t prune(const std::filesystem::path& in_use) const;

 private:
  struct Found {
    std::filesystem::path path;
    std::int64_t size = 0;
    Duration age{};
  };

  bool owns(std::string_view name) const;
  std::vector<Found> oldest_first() const;

  Record settings_;
  std::string prefix_;
};

}  // namespace cutwater::output
