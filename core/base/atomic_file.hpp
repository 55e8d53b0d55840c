#pragma once

#include <filesystem>

#include "core/base/file.hpp"

namespace cutwater {

/// An empty file beside `target`, named TARGET.NUMBER.part, which is removed unless it is
/// published.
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
  /// Gives it the target's name in one step.
  void publish();

 private:
  [[noreturn]] void refuse_to_overwrite() const;

  std::filesystem::path target_;
  bool overwrite_;
  std::filesystem::path path_;
};

}  // namespace cutwater
