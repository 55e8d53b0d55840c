#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

namespace cutwater::daemon {

/// The files that `process` reads, whatever names and links lead to them. Any thread may call it.
class InputFiles {
 public:
  /// `-` is whatever lies behind standard input.
  explicit InputFiles(const std::vector<std::string>& inputs);

  /// Throws a UsageError if `output` is one of them. `-` is whatever lies behind standard output.
  void protect_from(const std::string& output) const;

 private:
  std::set<std::pair<dev_t, ino_t>> files_;
};

}  // namespace cutwater::daemon
