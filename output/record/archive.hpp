#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/base/file.hpp"
#include "core/base/log.hpp"
#include "output/record/archive_folder.hpp"

namespace cutwater::output {

/// What one output has on disk.
struct DiskUsage {
  std::int64_t bytes = 0;
  /// When its oldest file starts.
  std::optional<WallClock::time_point> oldest;
};

/// Creates one output's files and deletes them as its limits ask. It does not touch the disk until
/// the first `create` or `prune`. One thread at a time may call those, and any thread `usage`.
class Archive {
 public:
  struct Entry {
    std::filesystem::path path;
    File file;
  };

  Archive(std::filesystem::path folder, NamePattern pattern, const Retention& limits,
          ReadClocks read_clocks = ClockReading::now);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  /// A new file, and the folder too if need be. A name that is taken moves on by a millisecond.
  Entry create(WallClock::time_point start);
  /// Deletes the oldest files as the limits ask, but never `in_use`. Returns how many more bytes
  /// fit under `max_size`. Call it about once a second, and after finishing a file.
  std::int64_t prune(const std::filesystem::path& in_use = {});

  /// As of the last `prune`. None before the folder has been read.
  std::optional<DiskUsage> usage() const;

 private:
  /// A file that this object created, which a scan may have missed or seen half written.
  struct OwnFile {
    StoredFile file;
    RetentionLog::Time written;
    Clock::time_point checked;
  };

  RetentionLog::Time read_clock(const ClockReading& clocks);
  void check_newest(RetentionLog::Time now);
  void adopt(const ArchiveFolder::Scan& scan, RetentionLog::Time now);
  void save_log();

  const std::filesystem::path path_;
  const NamePattern pattern_;
  const Retention limits_;
  const ReadClocks read_clocks_;
  const std::shared_ptr<ArchiveFolder> folder_;

  std::optional<RetentionLog> log_;
  std::optional<WallClock::time_point>
      boot_time_;                  ///< By the wall clock, so it moves when that steps.
  std::deque<OwnFile> own_files_;  ///< The newest, and any that are newer than the scan.
  std::optional<FileQueue> files_;
  Clock::time_point scanned_;
  log::Throttle cut_short_{std::chrono::hours(24)};

  mutable std::mutex usage_mutex_;
  std::optional<DiskUsage> usage_;
};

}  // namespace cutwater::output
