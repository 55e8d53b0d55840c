#include "core/base/atomic_file.hpp"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace cutwater {
namespace {

int rename_without_replacing(const char* from, const char* to) {
  const int status = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
  if (status == 0 || errno != EINVAL) return status;
  // NFS lacks that flag, but its links never replace anything either.
  return link(from, to) == 0 ? unlink(from) : -1;
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path target, bool overwrite)
    : target_(std::move(target)), overwrite_(overwrite) {
  std::error_code unknown;
  if (const auto found = status(target_, unknown); exists(found) && !is_regular_file(found)) {
    throw UsageError(fmt::format("{} is a folder, a pipe or a device; to write to a pipe, use -o -",
                                 target_.string()));
  }
  if (!overwrite_ && exists(symlink_status(target_, unknown))) refuse_to_overwrite();
  make_folder(target_.parent_path());
  for (long number = getpid(); path_.empty(); ++number) {
    const std::filesystem::path path = fmt::format("{}.{}.part", target_.string(), number);
    if (File::create_new(path, target_.string())) path_ = path;
  }
}

AtomicFile::~AtomicFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

void AtomicFile::publish() {
  // Else a power cut could leave half a file under the final name, which --skip-existing trusts.
  open().sync();
  const auto move = overwrite_ ? std::rename : rename_without_replacing;
  if (move(path_.c_str(), target_.c_str()) != 0) {
    if (errno == EEXIST) refuse_to_overwrite();
    throw_errno("write " + target_.string());
  }
  path_.clear();
}

void AtomicFile::refuse_to_overwrite() const {
  throw UsageError(fmt::format("{} exists; --overwrite replaces it", target_.string()));
}

}  // namespace cutwater
