#pragma once

#include <filesystem>

#include "core/base/file.hpp"

namespace cutwater {

/// A temporary file, TARGET.NUMBER.part, that `publish` renames to `target`. The destructor removes
/// it if it was never published.
class AtomicFile {
 public:
  /// Throws a UsageError if `target` exists and may not be overwritten, or is not a file.
  AtomicFile(std::filesystem::path target, bool overwrite);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const std::filesystem::path& path() const { return path_; }
  /// Its messages name the target, which is what the user knows.
  File open() const { return File::open(path_, target_.string()); }
  /// Renames it to the target, atomically.
  void publish();

  const std::filesystem::path& target() const { return target_; }
  /// Changes the name that `publish` gives it to another in the same folder.
  void retarget(std::filesystem::path target) { target_ = std::move(target); }

 private:
  [[noreturn]] void refuse_to_overwrite() const;

  std::filesystem::path target_;
  bool overwrite_;
  std::filesystem::path path_;
};

}  // namespace cutwater
