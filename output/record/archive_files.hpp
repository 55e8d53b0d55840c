#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "output/record/retention_log.hpp"

namespace cutwater::output {

/// The names of one output's files: PREFIX20260102T030405.678Z.EXTENSION.
struct NamePattern {
  std::string prefix;
  std::string extension;  ///< With its dot.

  /// The pattern that a file's name has, if any.
  static std::optional<NamePattern> of(std::string_view name);

  std::string name_at(WallClock::time_point start) const;
  /// The time in a name that has this pattern.
  WallClock::time_point start_of(std::string_view name) const;
  /// As a shell would write it.
  std::string glob() const { return prefix + '*' + extension; }
  /// Where the RetentionLog of such files in `folder` is.
  std::filesystem::path log_in(const std::filesystem::path& folder) const;

  auto operator<=>(const NamePattern&) const = default;
};

struct StoredFile {
  std::string name;
  std::int64_t size = 0;
  WallClock::time_point modified;

  /// None unless it is a regular file.
  static std::optional<StoredFile> at(const std::filesystem::path& path);
};

/// The regular files in `folder` whose names have a pattern, in the order of those names. With
/// `only`, no other pattern's files are looked at. A folder that cannot be read has none.
std::map<NamePattern, std::vector<StoredFile>> list_files(
    const std::filesystem::path& folder, const std::optional<NamePattern>& only = {});

/// One output's files in the order in which they were written, which deletes from the front.
/// One thread at a time may call it.
class FileQueue {
 public:
  using Time = RetentionLog::Time;

  FileQueue(std::filesystem::path folder, const std::vector<StoredFile>& files,
            const RetentionLog& log);

  /// Adds a file as the newest, in place of any entry of that name.
  void put_newest(const StoredFile& file, Time written);
  /// Deletes the oldest files as `limits` ask, but never the one named `in_use`. Returns the age of
  /// the youngest that went for `max_size` alone.
  std::optional<Duration> prune(const Retention& limits, Time now, std::string_view in_use);

  std::int64_t bytes() const { return bytes_; }
  /// These are empty if there is no file.
  std::string_view oldest() const;
  std::string_view newest() const;

 private:
  struct Entry {
    std::string name;
    std::int64_t size = 0;
    Time written;
  };

  std::filesystem::path folder_;
  std::deque<Entry> entries_;
  std::int64_t bytes_ = 0;
};

}  // namespace cutwater::output
