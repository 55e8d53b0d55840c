#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

#include "output/record/archive_files.hpp"

namespace cutwater::output {

/// A folder that archives write to. It is scanned once for all of them, and the files of outputs
/// that no longer exist are pruned under the limits that they last had. Any thread may call it.
class ArchiveFolder : public std::enable_shared_from_this<ArchiveFolder> {
 public:
  struct Scan {
    Clock::time_point started;
    Duration took{};
    std::map<NamePattern, std::vector<StoredFile>> files;
  };

  /// The object that all archives in `path` share. It does not touch the disk.
  static std::shared_ptr<ArchiveFolder> shared(const std::filesystem::path& path);

  explicit ArchiveFolder(std::filesystem::path path) : path_(std::move(path)) {}

  /// An archive looks after these files from now on, or no longer does.
  void add_owner(const NamePattern& pattern);
  void remove_owner(const NamePattern& pattern);

  /// The latest scan, after waiting up to a second for a new one if that is due. Null until the
  /// first is done. `limited` says that the caller has limits, so that its user would expect other
  /// files here to be deleted too.
  std::shared_ptr<const Scan> scan(const ClockReading& clocks, bool limited);

 private:
  void run_scan(const ClockReading& clocks);
  void prune_unowned(const Scan& scan, ClockReading clocks);
  void prune_unowned(const NamePattern& pattern, const std::vector<StoredFile>& files,
                     const ClockReading& clocks);

  const std::filesystem::path path_;

  std::mutex mutex_;  ///< Never held while the disk is used.
  std::multiset<NamePattern> owned_;
  Clock::time_point owners_changed_;
  bool has_limits_ = false;
  std::shared_ptr<const Scan> latest_;
  Clock::time_point next_scan_;
  bool scanning_ = false;
  std::condition_variable scanned_;

  // Only the thread that scans uses these.
  std::optional<WallClock::time_point> earliest_boot_time_;
  std::set<NamePattern> warned_of_;
};

}  // namespace cutwater::output
