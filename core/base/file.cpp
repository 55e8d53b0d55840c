#include "core/base/file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace cutwater {
namespace {

constexpr int append_flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
constexpr mode_t before_umask = 0666;

struct stat status_of(int descriptor, std::string_view shown) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) throw_errno(fmt::format("examine {}", shown));
  return status;
}

}  // namespace

void throw_errno(std::string_view action) {
  throw Error(fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot create {}: {}", folder.string(), error.message()));
}

void make_private_folder(const std::filesystem::path& folder) {
  make_folder(folder);
  if (chmod(folder.c_str(), S_IRWXU) != 0) throw_errno("restrict access to " + folder.string());
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

File::File(int descriptor, std::string shown) : descriptor_(descriptor), shown_(std::move(shown)) {
  if (descriptor < 0) throw_errno("write " + shown_);
}

std::optional<File> File::create_new(const std::filesystem::path& path, std::string shown) {
  const int descriptor = ::open(path.c_str(), append_flags | O_EXCL, before_umask);
  if (descriptor < 0 && errno == EEXIST) return std::nullopt;
  return File(descriptor, std::move(shown));
}

File File::open(const std::filesystem::path& path, std::string shown) {
  return {::open(path.c_str(), append_flags & ~O_CREAT), std::move(shown)};
}

File File::open_or_create(const std::filesystem::path& path) {
  return {::open(path.c_str(), append_flags, before_umask), path.string()};
}

File File::standard_output() {
  return {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "to standard output"};
}

void File::append(std::string_view bytes) {
  std::size_t written = 0;
  while (written < bytes.size()) {
    const ssize_t count = write(descriptor_.get(), bytes.data() + written, bytes.size() - written);
    if (count >= 0) {
      written += count;
    } else if (errno != EINTR) {
      const int cause = errno;
      // A pipe cannot take bytes back, and the first failure is the one to report.
      std::ignore = ftruncate(descriptor_.get(), size() - static_cast<std::int64_t>(written));
      errno = cause;
      throw_errno("write " + shown_);
    }
  }
}

void File::sync() {
  if (fdatasync(descriptor_.get()) != 0) throw_errno("write " + shown_);
}

std::int64_t File::size() const { return status_of(descriptor_.get(), shown_).st_size; }

bool File::deleted() const { return status_of(descriptor_.get(), shown_).st_nlink == 0; }

}  // namespace cutwater
