#include "daemon/process/input_files.hpp"

#include <optional>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace cutwater::daemon {
namespace {

std::optional<std::pair<dev_t, ino_t>> regular_file(const std::string& path, int standard) {
  struct stat status{};
  const int failed = path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

InputFiles::InputFiles(const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (const auto file = regular_file(input, STDIN_FILENO)) files_.insert(*file);
  }
}

void InputFiles::protect_from(const std::string& output) const {
  if (const auto file = regular_file(output, STDOUT_FILENO); file && files_.contains(*file)) {
    throw UsageError(fmt::format("the output {} is also an input; choose another name", output));
  }
}

}  // namespace cutwater::daemon
